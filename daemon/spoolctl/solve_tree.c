/* Only a window of files is open at a time, and each result is written and freed as it comes. So
 * beside its list of paths, a large tree takes no more memory than a small one. */
#include "spoolctl/solve_tree.h"

#include "base/io.h"
#include "base/log.h"
#include "catalog/router.h"
#include "pool/blame.h"
#include "spoolctl/outputs.h"

#include <errno.h>
#include <string.h>

/* Small files share a batch. A large one holds a descriptor, and counts as several. */
#define WINDOW_PER_WORKER 32
#define WEIGHT_OF_LARGE 16

struct solving {
    const struct run_request *request;
    struct runner runner;
    struct queues *queues;
    const struct queue_config *queue; /* NULL if the content decides. */
    struct solver_config **configs;   /* For each of the queues, once it is needed. */
    struct outputs outputs;
    size_t load; /* The weight of the files that are open. */
    size_t finished;
};

struct call {
    struct task task;
    struct file *file;
};

struct file {
    struct solving *solving;
    const char *path;
    struct payload input;
    size_t weight, pending;
    struct call solve;
    struct call probes[]; /* If the content decides: one for each probed queue. */
};

static void save(struct outputs *outputs, const char *path, const struct outcome *outcome)
{
    SCOPED_BUFFER(text);
    if (outcome->verdict == VERDICT_SOLVED) {
        outputs_put_result(outputs, path, outcome->in_file ? outcome->file : -1, outcome->result,
                           outcome->size);
    } else if (outcome->verdict == VERDICT_POSTPONED) { /* It is no fault of the file's. */
        progress_clear(&outputs->progress);
        log_error("%s: not solved: %s", path, outcome->diagnostic->message);
    } else {
        diagnostic_print(outcome->diagnostic, path, &text);
        outputs_put_error(outputs, path, &text);
    }
}

static void finish(struct file *file)
{
    struct solving *solving = file->solving;
    struct outputs *outputs = &solving->outputs;
    save(outputs, file->path, &file->solve.task.outcome);
    progress_show(&outputs->progress, "finished", ++solving->finished, outputs->tree.paths.count,
                  outputs->failed);
    solving->load -= file->weight;
    outcome_free(&file->solve.task.outcome);
    payload_free(&file->input);
    free(file);
}

static void fail(struct file *file, enum verdict verdict, const char *why)
{
    diagnostic_set(outcome_fail(&file->solve.task.outcome, verdict), "%s", why);
    finish(file);
}

static void submit(struct file *file, struct call *call, enum task_kind kind,
                   struct solver_config *config, void (*done)(struct task *task))
{
    *call = (struct call){{.kind = kind,
                           .config = config,
                           .input = &file->input,
                           .done = done,
                           .name = file->path + file->solving->outputs.tree.prefix},
                          file};
    pool_submit(file->solving->runner.pool, &call->task);
}

static struct solver_config *config_of(struct solving *solving, const struct queue_config *queue,
                                       struct problem *problem)
{
    struct solver_config **config = &solving->configs[queue - solving->queues->queue];
    if (!*config)
        *config = run_configure(solving->request, queue, problem);
    return *config;
}

static void on_solved(struct task *task)
{
    finish(CONTAINER_OF(task, struct call, task)->file);
}

static void solve(struct file *file, const struct queue_config *queue)
{
    struct problem problem;
    struct solver_config *config = config_of(file->solving, queue, &problem);
    if (!config) {
        fail(file, VERDICT_POSTPONED, problem.text);
    } else if (file->input.size > (uint64_t)config->limits.max_input) {
        blame_input_size(&file->solve.task.outcome, config->limits.max_input);
        finish(file);
    } else {
        submit(file, &file->solve, TASK_SOLVE, config, on_solved);
    }
}

static void route(struct file *file)
{
    const struct queues *queues = file->solving->queues;
    struct route route = {0};
    for (size_t i = 0; i < queues->probed_count; i++)
        route_add(&route, queues->probed[i], &file->probes[i].task.outcome);
    const struct queue_config *queue = route_decide(
        &route, queues, &file->input, "choose one with --solver:", &file->solve.task.outcome);
    for (size_t i = 0; i < queues->probed_count; i++)
        outcome_free(&file->probes[i].task.outcome);
    if (queue)
        solve(file, queue);
    else
        finish(file);
}

static void on_probed(struct task *task)
{
    struct file *file = CONTAINER_OF(task, struct call, task)->file;
    if (--file->pending == 0)
        route(file);
}

/* Returns NULL if it has been dealt with already. */
static struct file *open_file(struct solving *solving, const char *path, size_t probes)
{
    struct file *file = memory_zeroed(sizeof *file + probes * sizeof(struct call));
    file->solving = solving;
    file->path = path;
    file->input = PAYLOAD_NONE;
    file->pending = probes;

    struct problem problem;
    struct stat status;
    SCOPED_FD source = outputs_begin(&solving->outputs, path, &problem);
    if (source < 0) {
        fail(file, VERDICT_REFUSED, problem.text);
        return NULL;
    }
    int error = fstat(source, &status) == 0
                    ? payload_load(&file->input, source, (uint64_t)status.st_size)
                    : -errno;
    if (error) {
        fail(file, VERDICT_POSTPONED, error == -EAGAIN ? "it is being changed" : strerror(-error));
        return NULL;
    }
    file->weight = file->input.fd >= 0 ? WEIGHT_OF_LARGE : 1;
    solving->load += file->weight;
    return file;
}

/* Opens files until the window is full, and returns the index of the next. */
static size_t fill_window(struct solving *solving, size_t next, size_t window)
{
    const struct cli_list *paths = &solving->outputs.tree.paths;
    size_t probes = solving->queue ? 0 : solving->queues->probed_count;
    SCOPED_BUFFER(opened);
    while (next < paths->count && solving->load < window) {
        struct file *file = open_file(solving, paths->items[next++], probes);
        if (file && solving->queue)
            solve(file, solving->queue);
        else if (file && probes == 0)
            route(file);
        else if (file)
            buffer_add(&opened, &file, sizeof(struct file *));
    }
    /* Solver by solver, since only neighbouring tasks of one solver share a batch. */
    struct file **files = (void *)opened.data;
    for (size_t i = 0; i < probes; i++)
        for (size_t k = 0; k < opened.size / sizeof(struct file *); k++)
            submit(files[k], &files[k]->probes[i], TASK_PROBE, solving->queues->probed[i]->solver,
                   on_probed);
    return next;
}

static void solve_all(struct solving *solving)
{
    struct runner *runner = &solving->runner;
    /* A daemon that leaves all to its cluster has none. */
    size_t workers = runner->settings->workers > 0 ? (size_t)runner->settings->workers
                                                   : uv_available_parallelism();
    size_t window = workers * WINDOW_PER_WORKER;
    pool_resize(runner->pool, workers);
    for (size_t next = 0; solving->finished < solving->outputs.tree.paths.count;) {
        if (solving->load <= window / 2)
            next = fill_window(solving, next, window);
        if (solving->load > 0)
            uv_run(&runner->loop, UV_RUN_ONCE);
    }
}

int solve_tree(const struct run_request *request, const char *output)
{
    struct solving solving = {.request = request};
    const struct runner_request needs = {
        .config = request->config, .plugins = request->plugins, .solver = request->solver};
    if (!runner_open(&solving.runner, &needs))
        return EXIT_TROUBLE;

    struct problem problem;
    bool ready =
        run_choose_queue(request, &solving.runner, &solving.queues, &solving.queue, &problem);
    size_t count = solving.queues ? solving.queues->count : 0;
    solving.configs = memory_zeroed((count + 1) * sizeof(struct solver_config *));
    ready = ready && (!solving.queue || config_of(&solving, solving.queue, &problem));
    if (!ready)
        log_error("%s", problem.text);
    struct tree_filter filter = {.ignore = solving.runner.settings->ignore};
    if (solving.queue)
        filter.workflow = solving.queue->workflow;
    ready = ready && outputs_open(&solving.outputs, NULL, output, request->path, filter);
    if (ready)
        solve_all(&solving);

    for (size_t i = 0; i < count; i++)
        solver_config_release(solving.configs[i]);
    free(solving.configs);
    queues_release(solving.queues);
    runner_close(&solving.runner);
    return ready ? outputs_close(&solving.outputs) : EXIT_TROUBLE;
}
