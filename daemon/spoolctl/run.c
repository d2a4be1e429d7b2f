#include "spoolctl/run.h"

#include "base/io.h"
#include "base/log.h"
#include "catalog/router.h"
#include "pool/blame.h"
#include "pool/pool.h"
#include "spoolctl/source.h"

#include <string.h>
#include <unistd.h>

struct run {
    struct runner runner;
    struct pool *pool;
    const struct run_request *request;
    struct limits limits;
    struct payload input;
    struct solver *solver;
    struct outcome outcome;
    size_t pending;
};

struct awaited {
    struct task task;
    struct run *run;
};

static void wait_for_pool(struct run *run)
{
    while (run->pending > 0)
        uv_run(&run->runner.loop, UV_RUN_ONCE);
}

/* Without a solver yet, applies the limits alone: reading and routing need them. */
static bool apply_assignments(struct run *run, struct buffer *options, struct problem *problem)
{
    for (size_t i = 0; i < run->request->assignments.count; i++) {
        SCOPED_BUFFER(copy);
        buffer_add_text(&copy, run->request->assignments.items[i]);
        char *value = buffer_text(&copy);
        const char *key = strsep(&value, "=");
        if (!value)
            return problem_set(problem, "expected -o KEY=VALUE, found '%s'", key);
        const struct manifest *manifest = run->solver ? &run->solver->manifest : NULL;
        if ((manifest || limits_find(key)) &&
            !queues_set_key(&run->limits, options, manifest, key, value, problem))
            return false;
    }
    return true;
}

static void on_done(struct task *task)
{
    CONTAINER_OF(task, struct awaited, task)->run->pending--;
}

static void submit(struct run *run, struct awaited *awaited, struct task task)
{
    *awaited = (struct awaited){task, run};
    awaited->task.input = &run->input;
    awaited->task.done = on_done;
    run->pending++;
    pool_submit(run->pool, &awaited->task);
}

static void route(struct run *run)
{
    const struct settings settings = {.limits = run->limits};
    struct queues *queues =
        memory_checked(queues_make(&settings, run->runner.catalog, &(struct problem){0}));
    struct awaited *probes = memory_resize(NULL, queues->probed_count, sizeof *probes);
    for (size_t i = 0; i < queues->probed_count; i++)
        submit(run, &probes[i],
               (struct task){.kind = TASK_PROBE, .config = queues->probed[i]->solver});
    wait_for_pool(run);

    struct route route = {0};
    for (size_t i = 0; i < queues->probed_count; i++)
        route_add(&route, queues->probed[i], &probes[i].task.outcome);
    const struct queue_config *taker =
        route_decide(&route, queues, &run->input, "choose one with --solver:", &run->outcome);
    run->solver = taker ? catalog_find(run->runner.catalog, taker->name, NULL) : NULL;
    for (size_t i = 0; i < queues->probed_count; i++)
        outcome_free(&probes[i].task.outcome);
    free(probes);
    queues_release(queues);
}

static bool solve(struct run *run, struct problem *problem)
{
    SCOPED_BUFFER(options);
    if (!apply_assignments(run, &options, problem))
        return false;
    struct solver_config *config =
        solver_config_new(run->solver, buffer_text(&options), run->limits);
    const struct run_request *request = run->request;
    struct awaited job;
    submit(
        run, &job,
        (struct task){
            .kind = request->kind, .config = config, .seed = request->seed, .size = request->size});
    wait_for_pool(run);
    run->outcome = job.task.outcome;
    solver_config_release(config);
    return true;
}

/* Leaves the job's outcome, or returns false if there could be no job. */
static bool attempt(struct run *run, struct problem *problem)
{
    const char *solver = run->request->solver, *path = run->request->path;
    SCOPED_BUFFER(checked);
    if (solver && !(run->solver = catalog_find(run->runner.catalog, solver, problem)))
        return false;
    if (!apply_assignments(run, &checked, problem))
        return false;
    if (run->request->kind == TASK_GENERATE)
        return run->solver->manifest.has_generate
                   ? solve(run, problem)
                   : problem_set(problem, "the solver '%s' cannot generate inputs", solver);

    int error = source_load(&run->input, path, (uint64_t)run->limits.max_input);
    if (error)
        return problem_set(problem, "cannot read %s: %s", path ? path : "standard input",
                           strerror(-error));
    if (run->input.size > (uint64_t)run->limits.max_input) {
        blame_input_size(&run->outcome, run->limits.max_input);
        return true;
    }
    if (!run->solver)
        route(run);
    return !run->solver || solve(run, problem);
}

static int report(const struct outcome *outcome, const char *name)
{
    if (outcome->verdict == VERDICT_SOLVED)
        return EXIT_OK;
    SCOPED_BUFFER(text);
    diagnostic_print(outcome->diagnostic, name, &text);
    fputs(buffer_text(&text), stderr);
    return outcome->verdict == VERDICT_POSTPONED ? EXIT_TROUBLE : EXIT_JOB_FAILED;
}

int run_job(const struct run_request *request, struct outcome *outcome)
{
    struct run run = {.request = request, .limits = limits_default(), .input = PAYLOAD_NONE};
    const char *name = request->kind == TASK_GENERATE ? request->solver : request->path;
    int status = EXIT_TROUBLE;
    if (runner_open(&run.runner, NULL, request->plugins, request->solver)) {
        struct problem problem;
        run.pool = pool_open(&run.runner.loop, run.runner.layout.worker,
                             run.runner.catalog->solver_count + 1);
        bool ran = attempt(&run, &problem);
        pool_stop(run.pool);
        if (ran)
            status = report(&run.outcome, name ? name : "<stdin>");
        else
            log_error("%s", problem.text);
        uv_run(&run.runner.loop, UV_RUN_DEFAULT);
        pool_free(run.pool);
        runner_close(&run.runner);
    }
    payload_free(&run.input);
    *outcome = run.outcome;
    return status;
}

int run_and_print(const struct run_request *request)
{
    struct outcome outcome;
    int status = run_job(request, &outcome);
    int error = status == EXIT_OK ? io_write(STDOUT_FILENO, outcome.result, outcome.size) : 0;
    if (error)
        log_error("cannot write the result: %s", strerror(-error));
    outcome_free(&outcome);
    return error ? EXIT_TROUBLE : status;
}
