#include "spoolctl/unconfined.h"

#include "base/io.h"
#include "base/memory.h"
#include "host/host.h"
#include "pool/blame.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool unconfined_read_manifest(struct solver *solver, struct problem *problem)
{
    /* A worker has it, so plugins need not link it. */
    if (!dlopen(LIBM_SO, RTLD_NOW | RTLD_GLOBAL))
        return problem_set(problem, "%s", dlerror());
    struct host *host = memory_zeroed(sizeof *host);
    bool loaded = host_load(host, solver->path, problem);
    solver->manifest = host->manifest;
    free(host);
    return loaded;
}

/* The copy has no byte to spare, so the tools see any read past the input's end. */
static void call(struct host *host, struct task *task)
{
    const struct payload *input = task->input;
    struct outcome *outcome = &task->outcome;
    bool probe = task->kind == TASK_PROBE;
    size_t size = probe ? payload_probe_size(input) : (size_t)input->size;
    char *data = memory_zeroed(size + 1);
    enum verdict verdict = VERDICT_SOLVED;
    if (size <= input->held)
        memcpy(data, input->data, size);
    if (size > input->held && io_read_at(input->fd, data, size, 0) != (ssize_t)size)
        diagnostic_set(outcome_fail(outcome, VERDICT_POSTPONED), "cannot read the input");
    else if (probe)
        outcome->score = host_probe(host, data, size);
    else if ((verdict = host_solve(host, data, size)) == VERDICT_SOLVED)
        *outcome = (struct outcome){.result = memcpy(memory_zeroed(host->output.size + 1),
                                                     host->output.arena.data, host->output.size),
                                    .size = host->output.size};
    else if (verdict == VERDICT_NO_MEMORY || verdict == VERDICT_OUTPUT_TOO_LARGE)
        blame_limit(outcome, verdict, &task->config->limits);
    else
        *outcome_fail(outcome, verdict) = host->output.diagnostic;
    free(data);
}

void unconfined_run(struct task *task)
{
    const struct solver_config *config = task->config;
    struct host *host = memory_zeroed(sizeof *host);
    struct problem problem;
    bool open =
        host_open(host, (size_t)config->limits.memory, (size_t)config->limits.max_output, &problem);
    /* What the plugin prints is no part of the result. */
    SCOPED_FD results = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (open && host_load(host, config->code->path, &problem) &&
        options_parse(&host->options, &host->manifest, config->options, &problem))
        call(host, task);
    else
        diagnostic_set(outcome_fail(&task->outcome, VERDICT_POSTPONED), "%s", problem.text);
    fflush(stdout);
    dup2(results, STDOUT_FILENO);
    if (open)
        host_close(host);
    free(host);
}
