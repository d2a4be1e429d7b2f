#include "scanner/chooser.h"

/* SplitMix64, in which neighbouring seeds have nothing in common. */
static uint64_t next_below(void *state, uint64_t bound)
{
    uint64_t bits = *(uint64_t *)state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (bits ^ bits >> 31) % bound;
}

struct chooser chooser_seeded(uint64_t *seed)
{
    return (struct chooser){next_below, seed};
}
