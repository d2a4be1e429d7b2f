/* The snapshot's sections on the broker and on the machines that have joined. */
#ifndef REPORT_CLUSTER_H
#define REPORT_CLUSTER_H

#include "cluster/dispatcher.h"
#include "report/value.h"

/* Both return NULL if there is no dispatcher. */
json_t *cluster_describe_broker(const struct dispatcher *dispatcher);
json_t *cluster_describe_machines(const struct dispatcher *dispatcher);

#endif
