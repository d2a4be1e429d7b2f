#include "domineering/bounds.h"

#include "domineering/bounds_narrow.h"

typedef cellset word;
#include "domineering/plan.h"

int bounds_lead(const struct view *view, cellset free, bool starts)
{
    return free > UINT64_MAX ? plan_lead(view, free, starts)
                             : narrow_lead(view, (uint64_t)free, starts);
}

cellset bounds_futile(const struct view *view, cellset free, int64_t enough)
{
    return free > UINT64_MAX ? plan_futile(view, free, enough)
                             : narrow_futile(view, (uint64_t)free, enough);
}

int bounds_promise(const struct view *view, cellset free)
{
    return free > UINT64_MAX ? plan_promise(view, free) : narrow_promise(view, (uint64_t)free);
}
