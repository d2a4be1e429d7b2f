/* The arguments and the environment that a program gets for one job. */
#ifndef WORKER_INVOCATION_H
#define WORKER_INVOCATION_H

#include "host/program.h"
#include "worker/scratch.h"

struct invocation {
    char **arguments, **environment;
    char *in, *out; /* The paths of {in} and {out}. */
    bool uses_in, uses_out;
};

struct invocation invocation_make(const struct program *program, const struct scratch *scratch,
                                  const char *job_name);
void invocation_free(struct invocation *invocation);

#endif
