/* Lets one input stand for a family of texts, which has each hard case at each place in a window.
 *
 *     ^         every number of blanks from 0 to 64
 *     [a|b|c]   each of a, b and c
 *     <text>    the text with each single mistake: a few bytes lost, or an odd one added or put in
 *
 * The family has every combination. None of the three formats has a use for these marks. */
#ifndef TARGETS_FAST_PATHS_SWEEP_H
#define TARGETS_FAST_PATHS_SWEEP_H

#include "base/buffer.h"

#include <stddef.h>

/* Appends the family's member number `index`, from 0. Returns how many members there are, or
 * SIZE_MAX if that does not fit. */
size_t sweep_member(struct buffer *to, const char *at, const char *end, size_t index);

#endif
