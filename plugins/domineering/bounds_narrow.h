/* The functions of bounds.h for free cells that fit one machine word, at about twice the speed. */
#ifndef DOMINEERING_BOUNDS_NARROW_H
#define DOMINEERING_BOUNDS_NARROW_H

#include "domineering/bounds.h"

int narrow_lead(const struct view *view, uint64_t free, bool starts);
uint64_t narrow_futile(const struct view *view, uint64_t free, int64_t enough);
int narrow_promise(const struct view *view, uint64_t free);

#endif
