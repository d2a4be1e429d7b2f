/* One job with no daemon, through the same router, pool and sandbox as the daemon's. */
#ifndef SPOOLCTL_RUN_H
#define SPOOLCTL_RUN_H

#include "catalog/queues.h"
#include "cli/cli.h"
#include "pool/task.h"
#include "spoolctl/runner.h"

struct run_request {
    const char *solver; /* NULL for the one that recognises the content. */
    const char *queue;  /* In place of a solver. */
    const char *config, *plugins;
    bool unconfined;
    struct cli_list assignments; /* Each is KEY=VALUE. */
    const char *path;            /* NULL for standard input. */
    enum task_kind kind;         /* TASK_SOLVE; or TASK_GENERATE, which has a solver and no path. */
    uint64_t seed, size;
};

#define RUN_SOLVER_FLAG(request)                                            \
    {                                                                       \
        .name = "solver", .argument = "NAME",                               \
        .help = "use this solver, not the one that recognises the content", \
        .value = &(request)->solver                                         \
    }

#define RUN_OPTION_FLAG(request)                                           \
    {                                                                      \
        .name = "option", .letter = 'o', .argument = "KEY=VALUE",          \
        .help = "set an option of the solver, or a limit such as timeout", \
        .values = &(request)->assignments                                  \
    }

/* Makes the queues, which the caller releases. It leaves *queue alone if the content is to decide.
 * A solver that is named stands for its own queue. */
MUST_USE bool run_choose_queue(const struct run_request *request, struct runner *runner,
                               struct queues **queues, const struct queue_config **queue,
                               struct problem *problem);

/* The queue's config, with the assignments on top; or NULL. */
struct solver_config *run_configure(const struct run_request *request,
                                    const struct queue_config *queue, struct problem *problem);

/* Both report any failure, and return the exit status. The first leaves the result in `outcome`,
 * which the caller frees in any case. The second prints it. */
int run_job(const struct run_request *request, struct outcome *outcome);
int run_and_print(const struct run_request *request);

#endif
