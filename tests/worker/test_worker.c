/* Tasks of every kind and config, on one real worker that holds the witness plugin. */
#include "base/io.h"
#include "base/memory.h"
#include "catalog/loader.h"
#include "pool/worker.h"
#include "support/unit.h"

#include <sys/mman.h>

#define LARGE ((size_t)600 << 10)

struct bench {
    uv_loop_t loop;
    struct catalog *catalog;
    struct solver *solver;
    struct worker *worker;
    struct list waiting;
    struct task tasks[8];
    struct payload inputs[8];
    size_t count;
};

static void on_finished(void *owner, struct task *task)
{
    (void)owner, (void)task;
}

static void on_returned(void *owner, struct list *tasks)
{
    list_splice_front(&((struct bench *)owner)->waiting, tasks);
}

static void on_idle(void *owner)
{
    uv_stop(&((struct bench *)owner)->loop);
}

static void on_ended(void *owner, bool lost, const char *cause)
{
    (void)lost, (void)cause;
    ((struct bench *)owner)->worker = NULL;
}

static struct catalog *load(struct bench *bench)
{
    static const struct layout layout = {.worker = WORKER, .plugins = PLUGINS};
    const struct catalog_request request = {.layout = &layout, .settings = &(struct settings){0}};
    struct problem problem;
    return catalog_load_now(&bench->loop, &request, &problem);
}

static int open_bench(void **state)
{
    struct bench *bench = *state = memory_zeroed(sizeof *bench);
    list_init(&bench->waiting);
    if (uv_loop_init(&bench->loop) != 0 || !(bench->catalog = load(bench)))
        return -1;
    bench->solver = catalog_find(bench->catalog, "witness", NULL);
    return bench->solver ? 0 : -1;
}

static int close_bench(void **state)
{
    struct bench *bench = *state;
    if (bench->worker)
        worker_stop(bench->worker);
    uv_run(&bench->loop, UV_RUN_DEFAULT);
    for (size_t i = 0; i < bench->count; i++) {
        outcome_free(&bench->tasks[i].outcome);
        solver_config_release(bench->tasks[i].config);
        payload_free(&bench->inputs[i]);
    }
    catalog_free(bench->catalog);
    int error = uv_loop_close(&bench->loop);
    free(bench);
    return error;
}

/* The input is `text` after `padding` letters. The config may be changed until the run. */
static struct task *add(struct bench *bench, enum task_kind kind, const char *options,
                        size_t padding, const char *text)
{
    struct payload *input = &bench->inputs[bench->count];
    struct task *task = &bench->tasks[bench->count++];
    *task = (struct task){.kind = kind,
                          .config = solver_config_new(bench->solver, options, limits_default())};
    list_append(&bench->waiting, &task->link);
    *input = PAYLOAD_NONE;
    if (!text)
        return task;

    SCOPED_BUFFER(bytes);
    memset(buffer_room(&bytes, padding + 1), 'p', padding);
    bytes.size = padding;
    buffer_add_text(&bytes, text);
    SCOPED_FD fd = memfd_create("input", MFD_CLOEXEC);
    assert_int_equal(io_write(fd, bytes.data, bytes.size), 0);
    assert_int_equal(payload_load(input, fd, bytes.size), 0);
    task->input = input;
    return task;
}

/* On a busy machine a batch may be cut short, and its rest take a second worker. */
static void run(struct bench *bench, size_t batch)
{
    static const struct worker_events events = {
        .finished = on_finished, .returned = on_returned, .idle = on_idle, .ended = on_ended};
    while (!list_empty(&bench->waiting)) {
        struct problem problem;
        if (!bench->worker)
            bench->worker = worker_start(&bench->loop, WORKER, bench->tasks[0].config, &events,
                                         bench, &problem);
        assert_non_null(bench->worker);
        worker_give(bench->worker, &bench->waiting, batch);
        uv_run(&bench->loop, UV_RUN_DEFAULT);
    }
}

static void assert_result(const struct task *task, const char *text)
{
    assert_int_equal(task->outcome.verdict, VERDICT_SOLVED);
    assert_int_equal(task->outcome.size, strlen(text));
    assert_memory_equal(task->outcome.result, text, strlen(text));
}

static void assert_score(const struct task *task, int score)
{
    assert_int_equal(task->outcome.verdict, VERDICT_SOLVED);
    assert_int_equal(task->outcome.score, score);
}

static void assert_failure(const struct task *task, enum verdict verdict, const char *message)
{
    assert_int_equal(task->outcome.verdict, verdict);
    assert_string_equal(task->outcome.diagnostic->message, message);
}

static void probes_and_complete_share_a_batch_and_get_strings(void **state)
{
    const struct task *tasks[] = {
        add(*state, TASK_COMPLETE, "", LARGE, "."), add(*state, TASK_COMPLETE, "", LARGE - 9, "!"),
        add(*state, TASK_PROBE, "", LARGE, ""),     add(*state, TASK_COMPLETE, "", 0, "whole."),
        add(*state, TASK_PROBE, "", 0, "a"),        add(*state, TASK_COMPLETE, "", 0, "half"),
    };
    run(*state, 8);
    const int scores[] = {1, 0, SPOOLD_PROBE_MAX, 1, SPOOLD_PROBE_MAX, 0};
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        assert_score(tasks[i], scores[i]);
}

static void a_probe_heeds_neither_timeout_nor_max_input(void **state)
{
    struct task *slow = add(*state, TASK_PROBE, "", 0, "nap");
    struct task *large = add(*state, TASK_PROBE, "", LARGE, "");
    struct task *hung = add(*state, TASK_PROBE, "", 0, "coma");
    slow->config->limits.timeout = 1;
    slow->config->limits.max_input = large->config->limits.max_input =
        hung->config->limits.max_input = 1;
    run(*state, 1);
    assert_score(slow, SPOOLD_PROBE_MAX);
    assert_score(large, SPOOLD_PROBE_MAX);
    assert_failure(hung, VERDICT_TIMED_OUT, "timed out after 2s");
}

static void generate_gets_its_seed_and_size(void **state)
{
    struct task *good = add(*state, TASK_GENERATE, "", 0, NULL);
    struct task *bad = add(*state, TASK_GENERATE, "", 0, NULL);
    good->seed = UINT64_MAX;
    good->size = 7;
    run(*state, 8);
    assert_result(good, "18446744073709551615 7");
    assert_failure(bad, VERDICT_BAD_INPUT, "no size");
}

static void options_and_timeout_are_each_tasks_own(void **state)
{
    const struct task *first = add(*state, TASK_SOLVE, "prefix=a\n", 0, "1");
    const struct task *same = add(*state, TASK_SOLVE, "prefix=a\n", 0, "2");
    const struct task *plain = add(*state, TASK_SOLVE, "", 0, "3");
    const struct task *other = add(*state, TASK_SOLVE, "prefix=b\n", 0, "4");
    struct task *hurried = add(*state, TASK_SOLVE, "", 0, "nap");
    hurried->config->limits.timeout = 50;
    run(*state, 4);
    assert_result(first, "a1");
    assert_result(same, "a2");
    assert_result(plain, "3");
    assert_result(other, "b4");
    assert_failure(hurried, VERDICT_TIMED_OUT,
                   "timed out after 50ms; the setting 'timeout' allows more");
}

static void a_worker_serves_the_same_code_under_the_same_limits(void **state)
{
    struct bench *bench = *state;
    struct catalog *reloaded = load(bench);
    add(bench, TASK_SOLVE, "", 0, "");
    run(bench, 1);
    for (const struct limit_row *row = limit_rows; row->key; row++) {
        struct limits limits = limits_default();
        limits_put(&limits, row, row->default_value + 1);
        struct solver_config *config = solver_config_new(bench->solver, "prefix=a\n", limits);
        assert_int_equal(worker_serves(bench->worker, config), strcmp(row->key, "timeout") == 0);
        solver_config_release(config);
    }
    struct solver_config *config = solver_config_new(reloaded->solvers[0], "", limits_default());
    assert_false(worker_serves(bench->worker, config));
    solver_config_release(config);
    catalog_free(reloaded);
}

static void a_job_finds_nothing_of_an_earlier_one(void **state)
{
    const size_t paddings[] = {1000, 60000, LARGE + 1};
    for (size_t i = 0; i < COUNT_OF(paddings); i++) {
        add(*state, TASK_SOLVE, "", paddings[i], "secret");
        const struct task *next = add(*state, TASK_SOLVE, "", 0, "residue");
        run(*state, 1);
        assert_result(next, "0 0");
    }
}

#define WITH_BENCH(test) cmocka_unit_test_setup_teardown(test, open_bench, close_bench)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BENCH(probes_and_complete_share_a_batch_and_get_strings),
        WITH_BENCH(a_probe_heeds_neither_timeout_nor_max_input),
        WITH_BENCH(generate_gets_its_seed_and_size),
        WITH_BENCH(options_and_timeout_are_each_tasks_own),
        WITH_BENCH(a_worker_serves_the_same_code_under_the_same_limits),
        WITH_BENCH(a_job_finds_nothing_of_an_earlier_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
