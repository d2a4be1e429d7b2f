/* Keeps the daemon's snapshot up to date: work/status.json, and the metrics that are made from it.
 *
 * A snapshot is a JSON object of sections. It is taken on the loop, at most once a second, and
 * written off it. While the daemon is idle the reporter sets no timer. A failure to write is logged
 * once, and harms nothing else.
 *
 * To report on something new: add its section here, its rows to the table in report/metrics.c, and
 * its printer to the table in spoolctl/status.c. */
#ifndef REPORT_REPORTER_H
#define REPORT_REPORTER_H

#include "core/core.h"
#include "report/value.h"

#include <uv.h>

struct reporter;

/* Adds sections besides the core's. */
typedef void report_sections(void *context, json_t *snapshot);

/* What it is given must last until reporter_free(). */
struct reporter *reporter_open(uv_loop_t *loop, const struct spool *spool, const struct core *core,
                               report_sections *describe, void *context);

/* Call it after the core has been configured. The first call writes before it returns, so that no
 * client finds a daemon that is ready and has no snapshot. */
void reporter_configure(struct reporter *reporter, const struct settings *settings);

/* For each core_run(), and for every `rescan`. */
void reporter_core_ran(struct reporter *reporter);
void reporter_tick(struct reporter *reporter);

/* An added section has news. */
void reporter_refresh(struct reporter *reporter);

/* Free it once the loop has run out: that writes the last snapshot. */
void reporter_stop(struct reporter *reporter);
void reporter_free(struct reporter *reporter);

#endif
