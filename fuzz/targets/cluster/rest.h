/* Whether every list is empty and every counter zero, as when no job has come yet. */
#ifndef CLUSTER_REST_H
#define CLUSTER_REST_H

#include "cluster/dispatcher.h"
#include "cluster/machine.h"

bool dispatcher_is_at_rest(const struct dispatcher *dispatcher);
bool machine_is_at_rest(const struct machine *machine);

#endif
