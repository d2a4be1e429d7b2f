#include "harness/choices.h"

#include "base/memory.h"

#include <string.h>

uint64_t choose_below(struct choices *choices, uint64_t bound)
{
    uint64_t number = 0;
    for (unsigned bit = 0; bit < 64 && (bound - 1) >> bit && choices->size > 0; bit += 8) {
        number |= (uint64_t)*choices->data++ << bit;
        choices->size--;
    }
    return number % bound;
}

char *choose_text(struct choices *choices, char separator)
{
    const uint8_t *end = memchr(choices->data, separator, choices->size);
    size_t size = end ? (size_t)(end - choices->data) : choices->size;
    char *text = memory_checked(strndup((const char *)choices->data, size));
    size += end != NULL;
    choices->data += size;
    choices->size -= size;
    return text;
}

struct exact exact_copy(const void *data, size_t size)
{
    /* AddressSanitizer lets one byte of an empty allocation be read, so point past that one. */
    char *allocation = memory_resize(NULL, size, 1);
    if (size == 0)
        return (struct exact){allocation + 1, allocation};
    return (struct exact){memcpy(allocation, data, size), allocation};
}

void exact_free(struct exact *exact)
{
    free(exact->allocation);
}
