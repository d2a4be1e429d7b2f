#include "harness/pace.h"

#include <stdlib.h>

uint64_t pace_hash(const void *data, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (const uint8_t *byte = data; size-- > 0; byte++)
        hash = (hash ^ *byte) * 0x100000001b3;
    return hash ^ hash >> 32;
}

bool pace_allows(size_t cost, const void *data, size_t size)
{
    return cost <= 1 || !getenv("SPOOLD_FUZZ_HURRY") || pace_hash(data, size) % cost == 0;
}
