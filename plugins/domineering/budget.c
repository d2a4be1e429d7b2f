#include "domineering/budget.h"

#include <stdlib.h>

#define ARRAY_FIRST_COUNT 16

void budget_halt(struct budget *budget, enum halt reason)
{
    if (!budget_halted(budget))
        budget->halt = reason;
}

bool budget_allow(struct budget *budget, int64_t effort)
{
    if (budget->halt == HALT_TIRED)
        budget->halt = HALT_NONE;
    budget->effort = effort;
    return !budget_halted(budget);
}

static bool fits(const struct budget *budget, size_t size)
{
    return size <= budget->limit - budget->used;
}

void *budget_request(struct budget *budget, size_t size)
{
    void *memory = fits(budget, size) ? calloc(1, size) : NULL;
    if (memory)
        budget->used += size;
    return memory;
}

void *budget_demand(struct budget *budget, size_t size)
{
    void *memory = budget_request(budget, size);
    if (!memory)
        budget_halt(budget, HALT_MEMORY);
    return memory;
}

void budget_release(struct budget *budget, void *memory, size_t size)
{
    if (memory)
        budget->used -= size;
    free(memory);
}

void *array_push(struct array *array, struct budget *budget, size_t size)
{
    if (budget_halted(budget))
        return NULL;
    if (array->count * size == array->bytes) {
        size_t more = array->bytes ? array->bytes : ARRAY_FIRST_COUNT * size;
        void *items = fits(budget, more) ? realloc(array->items, array->bytes + more) : NULL;
        if (!items) {
            budget_halt(budget, HALT_MEMORY);
            return NULL;
        }
        array->items = items;
        array->bytes += more;
        budget->used += more;
    }
    return (char *)array->items + array->count++ * size;
}

void array_release(struct array *array, struct budget *budget)
{
    budget_release(budget, array->items, array->bytes);
    *array = (struct array){0};
}
