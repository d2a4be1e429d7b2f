#include "spoolctl/run.h"

#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"
#include "catalog/router.h"
#include "pool/blame.h"
#include "spoolctl/source.h"
#include "spoolctl/unconfined.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

struct run {
    struct runner runner;
    const struct run_request *request;
    struct queues *queues;
    struct payload input;
    const struct queue_config *queue;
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
static bool apply_assignments(const struct run_request *request, const struct queue_config *queue,
                              struct limits *limits, struct buffer *options,
                              struct problem *problem)
{
    for (size_t i = 0; i < request->assignments.count; i++) {
        SCOPED_BUFFER(copy);
        buffer_add_text(&copy, request->assignments.items[i]);
        char *value = buffer_text(&copy);
        const char *key = strsep(&value, "=");
        if (!value)
            return problem_set(problem, "expected -o KEY=VALUE, found '%s'", key);
        const struct manifest *manifest = queue ? &queue->solver->code->manifest : NULL;
        if ((manifest || limits_find(key)) &&
            !queues_set_key(limits, options, manifest, key, value, problem))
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
    if (run->request->unconfined) {
        unconfined_run(&awaited->task);
        return;
    }
    run->pending++;
    pool_submit(run->runner.pool, &awaited->task);
}

static void route(struct run *run)
{
    const struct queues *queues = run->queues;
    struct awaited *probes = memory_resize(NULL, queues->probed_count, sizeof *probes);
    for (size_t i = 0; i < queues->probed_count; i++)
        submit(run, &probes[i],
               (struct task){.kind = TASK_PROBE, .config = queues->probed[i]->solver});
    wait_for_pool(run);

    struct route route = {0};
    for (size_t i = 0; i < queues->probed_count; i++)
        route_add(&route, queues->probed[i], &probes[i].task.outcome);
    run->queue =
        route_decide(&route, queues, &run->input, "choose one with --solver:", &run->outcome);
    for (size_t i = 0; i < queues->probed_count; i++)
        outcome_free(&probes[i].task.outcome);
    free(probes);
}

struct solver_config *run_configure(const struct run_request *request,
                                    const struct queue_config *queue, struct problem *problem)
{
    const struct solver_config *own = queue->solver;
    struct limits limits = own->limits;
    SCOPED_BUFFER(assigned);
    if (request->unconfined && own->code->program) {
        problem_set(problem, "--no-sandbox is for plugins; run a program by hand");
        return NULL;
    }
    if (!apply_assignments(request, queue, &limits, &assigned, problem))
        return NULL;
    SCOPED_BUFFER(options);
    buffer_format(&options, "%s%s", own->options, buffer_text(&assigned));
    return solver_config_new(own->code, buffer_text(&options), limits);
}

static void solve(struct run *run, struct solver_config *config)
{
    const struct run_request *request = run->request;
    struct awaited job;
    submit(run, &job,
           (struct task){.kind = request->kind,
                         .config = config,
                         .name = request->path ? basename(request->path) : NULL,
                         .seed = request->seed,
                         .size = request->size});
    wait_for_pool(run);
    run->outcome = job.task.outcome;
}

bool run_choose_queue(const struct run_request *request, struct runner *runner,
                      struct queues **queues, const struct queue_config **queue,
                      struct problem *problem)
{
    struct settings *settings = runner->settings;
    SCOPED_BUFFER(none);
    if (!apply_assignments(request, NULL, &settings->limits, &none, problem) ||
        !(*queues = queues_make(settings, runner->catalog, problem)) ||
        (request->solver && !catalog_find(runner->catalog, request->solver, problem)))
        return false;
    const char *name = request->queue ? request->queue : request->solver;
    if (name && !(*queue = queues_find(*queues, name)))
        return problem_set(problem, "there is no queue '%s'%s", name,
                           request->config ? "" : "; name the settings with --config");
    return !name || (*queue)->solver || problem_set(problem, "%s", (*queue)->problem);
}

static bool read_input(struct run *run, uint64_t max_input, struct problem *problem)
{
    const char *path = run->request->path;
    int error = source_load(&run->input, path, max_input);
    if (error)
        return problem_set(problem, "cannot read %s: %s", path ? path : "standard input",
                           strerror(-error));
    if (run->input.size > max_input)
        blame_input_size(&run->outcome, (int64_t)max_input);
    return true;
}

/* Leaves the job's outcome, or returns false if there could be no job. */
static bool attempt(struct run *run, struct problem *problem)
{
    if (!run_choose_queue(run->request, &run->runner, &run->queues, &run->queue, problem))
        return false;
    bool routed = !run->queue;
    if (routed && !read_input(run, run->queues->root.max_input, problem))
        return false;
    if (routed && !run->outcome.diagnostic)
        route(run);
    struct solver_config *config =
        run->queue ? run_configure(run->request, run->queue, problem) : NULL;
    if (!config)
        return !run->queue;

    bool ready = true;
    if (run->request->kind == TASK_GENERATE)
        ready = config->code->manifest.has_generate ||
                problem_set(problem, "the solver '%s' cannot generate inputs", config->solver);
    else if (!routed)
        ready = read_input(run, (uint64_t)config->limits.max_input, problem);
    else if (run->input.size > (uint64_t)config->limits.max_input)
        blame_input_size(&run->outcome, config->limits.max_input);
    if (ready && !run->outcome.diagnostic)
        solve(run, config);
    solver_config_release(config);
    return ready;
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

static bool has_default_limits(const struct run_request *request)
{
    struct limits limits = limits_default(), defaults = limits;
    SCOPED_BUFFER(none);
    return !request->config &&
           apply_assignments(request, NULL, &limits, &none, &(struct problem){0}) &&
           limits_share_worker(&limits, &defaults);
}

int run_job(const struct run_request *request, struct outcome *outcome)
{
    struct run run = {.request = request, .input = PAYLOAD_NONE};
    const struct runner_request needs = {request->config, request->plugins, request->solver,
                                         request->unconfined, has_default_limits(request)};
    *outcome = (struct outcome){0};
    if (!runner_open(&run.runner, &needs))
        return EXIT_TROUBLE;
    struct problem problem;
    bool ran = attempt(&run, &problem);
    queues_release(run.queues);
    runner_close(&run.runner); /* The solver's last lines come before the report. */
    payload_free(&run.input);
    *outcome = run.outcome;
    if (!ran) {
        log_error("%s", problem.text);
        return EXIT_TROUBLE;
    }
    const char *name = request->kind == TASK_GENERATE ? request->solver : request->path;
    return report(outcome, name ? name : "<stdin>");
}

/* Each huge page is released once it is written, and the page cache can have it for the next. So a
 * large result is never in memory twice. */
static int print_and_release(char *result, size_t size)
{
    int error = 0;
    for (size_t done = 0, piece; done < size && !error; done += piece) {
        piece = MIN(size - done, HUGE_PAGE - (uintptr_t)(result + done) % HUGE_PAGE);
        error = io_write(STDOUT_FILENO, result + done, piece);
        if (piece == HUGE_PAGE)
            madvise(result + done, HUGE_PAGE, MADV_DONTNEED);
    }
    return error;
}

int run_and_print(const struct run_request *request)
{
    struct outcome outcome;
    int status = run_job(request, &outcome);
    int error = status != EXIT_OK ? 0
                : outcome.in_file ? io_copy(STDOUT_FILENO, outcome.file, outcome.size)
                                  : print_and_release(outcome.result, outcome.size);
    if (error)
        log_error("cannot write the result: %s", strerror(-error));
    outcome_free(&outcome);
    return error ? EXIT_TROUBLE : status;
}
