#include "domineering/bounds_narrow.h"

typedef uint64_t word;
#include "domineering/plan.h"

int narrow_lead(const struct view *view, uint64_t free, bool starts)
{
    return plan_lead(view, free, starts);
}

uint64_t narrow_futile(const struct view *view, uint64_t free, int64_t enough)
{
    return plan_futile(view, free, enough);
}

int narrow_promise(const struct view *view, uint64_t free)
{
    return plan_promise(view, free);
}
