/* The snapshot's sections on the broker and on the machines that have joined. */
#ifndef REPORT_CLUSTER_H
#define REPORT_CLUSTER_H

#include "cluster/dispatcher.h"
#include "report/value.h"

/* Adds "broker" and "machines". */
void cluster_describe(json_t *to, const struct dispatcher *dispatcher);

#endif
