/* The host's side of struct spoold_output: it collects one job's result, or its first error. */
#ifndef HOST_OUTPUT_H
#define HOST_OUTPUT_H

#include "host/arena.h"
#include "host/diagnostic.h"
#include "host/verdict.h"

#include <spoold/plugin.h>

struct output {
    struct spoold_output services;
    struct arena arena;
    size_t size, limit;
    size_t lent;          /* What the last reserve gave. */
    size_t touched;       /* How far this job may have written. */
    enum verdict verdict; /* VERDICT_SOLVED until something fails. */
    size_t error_offset;
    struct diagnostic diagnostic;
    /* If set, called from inside the plugin's call that passes the limit. It need not return. */
    void (*overflowed)(struct output *output);
};

MUST_USE bool output_open(struct output *output, size_t limit);
void output_close(struct output *output);

/* Makes it empty for the next job, and wipes what the last one wrote. */
void output_reset(struct output *output);

#endif
