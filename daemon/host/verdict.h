/* How a job ended. The numbers travel between machines: add at the end. */
#ifndef HOST_VERDICT_H
#define HOST_VERDICT_H

enum verdict {
    VERDICT_SOLVED,
    VERDICT_BAD_INPUT,
    VERDICT_NO_MEMORY,
    VERDICT_OUTPUT_TOO_LARGE,
    VERDICT_TIMED_OUT,
    VERDICT_CRASHED,
    VERDICT_FORBIDDEN,
    VERDICT_REFUSED,   /* It reached no solver: a link, too large, recognised by none. */
    VERDICT_POSTPONED, /* Not an end: the machine failed, not the job, which must run again. */
    VERDICT_CANCELLED, /* Only the daemon gives it: it and any after it do not travel. */
};

#define VERDICT_COUNT (VERDICT_CANCELLED + 1)

/* One word for metrics and JSON, such as "timed_out". */
const char *verdict_name(enum verdict verdict);

#endif
