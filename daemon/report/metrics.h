/* Turns a snapshot into Prometheus's text format. One table names the metrics. */
#ifndef REPORT_METRICS_H
#define REPORT_METRICS_H

#include "report/value.h"

void metrics_print(struct buffer *to, const json_t *snapshot);

#endif
