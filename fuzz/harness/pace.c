#include "harness/pace.h"

#include <stdint.h>
#include <stdlib.h>

bool pace_allows(size_t cost, const void *data, size_t size)
{
    if (cost <= 1 || !getenv("SPOOLD_FUZZ_HURRY"))
        return true;
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (const uint8_t *byte = data; size-- > 0; byte++)
        hash = (hash ^ *byte) * 0x100000001b3;
    return (hash ^ hash >> 32) % cost == 0;
}
