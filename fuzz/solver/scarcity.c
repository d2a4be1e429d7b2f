#include "solver/scarcity.h"

/* The linker sends the allocator's callers here (--wrap), with no room for an argument of ours. */
static struct {
    process_fn *process;
    size_t nth, count;
    bool in_solver;
} plan;

void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size), *__wrap_realloc(void *old, size_t size);

static bool refuses(void)
{
    return plan.in_solver && ++plan.count == plan.nth;
}

void *__wrap_malloc(size_t size)
{
    return refuses() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return refuses() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return refuses() ? NULL : __real_realloc(old, size);
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    plan.in_solver = true;
    enum spoold_status status = plan.process(input, output);
    plan.in_solver = false;
    return status;
}

enum verdict scarcity_run(const struct job *job, const struct buffer *file, size_t nth,
                          bool *refused)
{
    struct job starved = *job;
    starved.process = process;
    plan.process = job->process;
    plan.nth = nth;
    plan.count = 0;
    enum verdict verdict = job_run(&starved, file->data, file->size);
    *refused = plan.count >= nth;
    return verdict;
}
