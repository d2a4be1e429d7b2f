#include "support/failing_allocator.h"

/* The linker's hooks take no context. */
static struct {
    process_fn *process;
    size_t nth, count;
    bool armed;
} plan;

void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size), *__wrap_realloc(void *old, size_t size);

static bool refuses(void)
{
    return plan.armed && ++plan.count == plan.nth;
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

void allocator_arm(size_t nth)
{
    plan.nth = nth;
    plan.count = 0;
    plan.armed = true;
}

bool allocator_disarm(void)
{
    plan.armed = false;
    return plan.nth > 0 && plan.count >= plan.nth;
}

static enum spoold_status process_armed(const struct spoold_input *input,
                                        struct spoold_output *output)
{
    allocator_arm(plan.nth);
    enum spoold_status status = plan.process(input, output);
    allocator_disarm();
    return status;
}

process_fn *allocator_wrap(process_fn *process, size_t nth)
{
    plan.process = process;
    plan.nth = nth;
    return process_armed;
}
