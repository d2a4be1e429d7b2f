#include "executors.h"

#include "calls.h"
#include "configs.h"
#include "ledger.h"
#include "operators.h"
#include "schedule.h"
#include "story.h"

#include <stdlib.h>
#include <string.h>

#define MAX_BATCHES 64

struct executors executors;

static struct task_batch {
    struct executor *executor;
    const struct solver_config *config; /* NULL if it inspects. */
    struct task *tasks[EXECUTOR_MAX_BATCH];
    size_t first, count;
} batches[MAX_BATCHES];

/* `config` is NULL for any. */
static size_t count_busy(const struct executor *executor, const struct solver_config *config)
{
    size_t count = 0;
    for (const struct task_batch *batch = batches; batch < batches + executors.batch_count; batch++)
        count +=
            batch->executor == executor && batch->config && (!config || batch->config == config);
    return count;
}

size_t executors_count(const struct executor *executor, enum task_kind kind)
{
    size_t count = 0;
    for (const struct task_batch *batch = batches; batch < batches + executors.batch_count; batch++)
        count += batch->executor == executor && batch->tasks[batch->first]->kind == kind;
    return count;
}

static bool has_room(struct executor *executor, struct solver_config *config)
{
    bool lacks_solver = executor == &executors.remote && executors.remote_lacks_one && config &&
                        strcmp(config->solver, "one") == 0;
    return !lacks_solver && count_busy(executor, NULL) < executor->capacity;
}

/* A large input is read now, from its descriptor. */
static struct content input_of(const struct payload *payload)
{
    struct content input = {.size = payload->size};
    if (payload->fd >= 0)
        memcpy(input.head, calls_inode(payload->fd)->content.head, DISK_HEAD);
    else
        memcpy(input.head, payload->data, payload->held < DISK_HEAD ? payload->held : DISK_HEAD);
    return input;
}

static void finish(struct task *task, enum verdict verdict)
{
    executors.have_failed |= verdict == VERDICT_POSTPONED;
    if (verdict != VERDICT_SOLVED)
        diagnostic_set(outcome_fail(&task->outcome, verdict), "%s", verdict_name(verdict));
    task->done(task);
}

static void check_start(const struct task *task)
{
    char letter = input_of(task->input).head[2];
    if (task->kind == TASK_SOLVE && letter >= 'A' && letter < 'a')
        operators_on_start(&ledger.uploads[letter - 'A'], task->config->solver);
}

static struct task_batch *add_batch(struct executor *executor, const struct task *first)
{
    REQUIRE(executors.batch_count < MAX_BATCHES, "the core starts workers without end");
    REQUIRE(first->kind != TASK_SOLVE || first->config != executors.limited ||
                count_busy(&executors.local, first->config) +
                        count_busy(&executors.remote, first->config) ==
                    0,
            "a queue runs more jobs at once than its 'workers' allows");
    check_start(first);
    struct task_batch *batch = &batches[executors.batch_count++];
    batch->executor = executor;
    batch->config = first->kind == TASK_SOLVE ? first->config : NULL;
    batch->first = batch->count = 0;
    return batch;
}

static size_t start_local(struct executor *executor, struct task **tasks, size_t count,
                          size_t batch_size)
{
    struct task *first = tasks[0];
    schedule_on_offer(executor, tasks, count, batch_size);
    if (first->kind == TASK_SOLVE) {
        REQUIRE(has_room(executor, NULL), "more jobs run at once than 'workers' allows");
        REQUIRE(count_busy(executor, first->config) < executors.per_queue,
                "one queue has more workers than it may");
        REQUIRE(ledger_unwritten(input_of(first->input).head) <= 128 << 20 || calls.failures > 0,
                "a job starts while too many results of its queue are unwritten");
    }
    if (executors.failing_starts > 0) {
        executors.failing_starts--;
        tasks[0] = NULL;
        first->outcome.unusable = executors.plugins_are_gone;
        finish(first, VERDICT_POSTPONED);
        return 1;
    }
    struct task_batch *batch = add_batch(executor, first);
    for (struct task *task; batch->count < count && batch->count < batch_size;) {
        task = tasks[batch->count];
        if (batch->count > 0 && (first->suspect || task->suspect || task->config != first->config))
            break;
        tasks[batch->count] = NULL;
        batch->tasks[batch->count++] = task;
    }
    return batch->count;
}

static size_t start_remote(struct executor *executor, struct task **tasks, size_t count,
                           size_t batch_size)
{
    schedule_on_offer(executor, tasks, count, batch_size);
    size_t taken = 0;
    for (size_t i = 0; i < count && has_room(executor, tasks[i]->config); i++) {
        REQUIRE(tasks[i]->kind == TASK_SOLVE, "a file is inspected on another machine");
        if (executors.remote_is_choosy && tasks[i]->input->fd >= 0)
            continue;
        struct task_batch *batch = add_batch(executor, tasks[i]);
        batch->tasks[batch->count++] = tasks[i];
        tasks[i] = NULL;
        taken++;
    }
    if (taken == 0)
        schedule_on_refusal(tasks[0]);
    return taken;
}

static void cancel(struct executor *executor, struct task *task, enum cancel_scope scope);

static void shrink(struct executor *executor)
{
    (void)executor;
    executors.shrinks++;
}

void executors_reset(void)
{
    executors = (struct executors){
        .local = {.has_room = has_room, .start = start_local, .cancel = cancel, .shrink = shrink},
        .remote = {.capacity = 2, .has_room = has_room, .start = start_remote, .cancel = cancel}};
}

/* Returns its verdict. The disk reads no more of a result than its head. */
static enum verdict run(struct task *task)
{
    const char *solver = task->config->solver;
    struct content input = input_of(task->input), result;
    task->outcome.nanoseconds = solver_duration(&input);
    if (task->kind == TASK_PROBE) {
        task->outcome.score = solver_score(solver, &input);
        return task->outcome.score < 0 ? VERDICT_CRASHED : VERDICT_SOLVED;
    }
    REQUIRE(input.size <= INPUT_LIMIT, "a solver gets more than max_input");
    if (task->kind == TASK_COMPLETE) {
        REQUIRE(task->config->has_complete, "a solver without `complete` is asked");
        task->outcome.score = solver_finds_complete(&input);
        return input.head[0] == IS_LETHAL ? VERDICT_CRASHED : VERDICT_SOLVED;
    }
    enum verdict verdict = solver_answer(solver, &input, &result);
    if (verdict != VERDICT_SOLVED)
        return verdict;
    task->outcome.size = result.size;
    task->outcome.in_file = input.head[0] == IS_BULKY && strcmp(solver, "t") == 0;
    if (task->outcome.in_file) {
        struct inode *file = disk_create_nameless();
        disk_append(file, result.head, result.size);
        task->outcome.file = calls_open_freely(file);
    } else {
        task->outcome.result = memcpy(memory_zeroed(DISK_HEAD), result.head, DISK_HEAD);
    }
    return verdict;
}

static void return_rest(struct task_batch *batch)
{
    struct list tasks;
    list_init(&tasks);
    while (batch->first < batch->count)
        list_append(&tasks, &batch->tasks[batch->first++]->link);
    batch->executor->returned(batch->executor->owner, &tasks);
}

static void drop_if_empty(struct task_batch *batch)
{
    if (batch->first == batch->count && batch != &batches[--executors.batch_count])
        *batch = batches[executors.batch_count];
}

/* The first task of a batch has started. */
static void cancel(struct executor *executor, struct task *task, enum cancel_scope scope)
{
    executors.recalls += scope == CANCEL_IF_WAITING;
    for (struct task_batch *batch = batches; batch < batches + executors.batch_count; batch++) {
        size_t first = batch->first, at = first;
        while (at < batch->count && batch->tasks[at] != task)
            at++;
        if (at == batch->count || (at == first && scope == CANCEL_IF_WAITING))
            continue;
        REQUIRE(batch->executor == executor, "a task is cancelled at the wrong executor");
        TELL("%s's job of %.40s is recalled", task->config->solver, task->name);
        batch->first += at > first;
        return_rest(batch);
        batch->first = first;
        batch->count = first + (at > first);
        drop_if_empty(batch);
        return;
    }
}

void executors_step(size_t number, enum executor_mishap mishap)
{
    static const char *const kinds[] = {
        [TASK_SOLVE] = "job", [TASK_PROBE] = "probe", [TASK_COMPLETE] = "complete"};
    struct task_batch *batch = &batches[number];
    struct task *task = batch->tasks[batch->first];
    enum verdict verdict = mishap == EXECUTOR_WORKS ? run(task) : VERDICT_POSTPONED;
    /* As with a real worker, a crash is blamed only when it has happened again in a new one. */
    bool returned = mishap == EXECUTOR_RETURNS || (verdict == VERDICT_CRASHED && !task->suspect);
    TELL("%s's %s of %.40s: %s", task->config->solver, kinds[task->kind], task->name,
         returned ? "returned" : verdict_name(verdict));
    task->suspect |= verdict == VERDICT_CRASHED;
    if (returned) {
        task->outcome = (struct outcome){0};
    } else {
        batch->first++;
        if (task->kind == TASK_SOLVE && verdict != VERDICT_POSTPONED)
            ledger_on_answer(input_of(task->input).head, task->outcome.size);
        finish(task, verdict);
    }
    if (returned || verdict == VERDICT_CRASHED)
        return_rest(batch);
    drop_if_empty(batch);
}

void executors_check_waiting(void)
{
    for (const struct task_batch *batch = batches; batch < batches + executors.batch_count; batch++)
        for (size_t i = batch->first + 1; i < batch->count; i++)
            check_start(batch->tasks[i]);
}

void executors_leave_cluster(void)
{
    for (size_t i = executors.batch_count; i-- > 0;)
        if (batches[i].executor == &executors.remote)
            executors_step(i, EXECUTOR_RETURNS);
}
