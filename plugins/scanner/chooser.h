/* The choices that a generator of inputs makes. They come from a seed, or from a fuzzer's bytes.
 * Once those run out every choice is 0, so 0 must be the one that ends a loop or a recursion. */
#ifndef SCANNER_CHOOSER_H
#define SCANNER_CHOOSER_H

#include <stdbool.h>
#include <stdint.h>

struct chooser {
    uint64_t (*below)(void *state, uint64_t bound);
    void *state;
};

/* Gives the same choices for the same seed on every machine. It advances *seed. */
struct chooser chooser_seeded(uint64_t *seed);

/* A number from `min` to `max`. C leaves the order of most operands open, so a statement that makes
 * two choices would differ between compilers. */
static inline uint64_t choose(const struct chooser *chooser, uint64_t min, uint64_t max)
{
    return min + chooser->below(chooser->state, max - min + 1);
}

static inline bool choose_one_in(const struct chooser *chooser, uint64_t times)
{
    return choose(chooser, 1, times) == times;
}

#endif
