/* libFuzzer lengthens an input by a few bytes at a time, and keeps it only if that reaches new
 * code. A buffer that is merely too short shows no new code until it overflows. So now and then a
 * piece of the input is repeated at once, to any length. */
#include "support/random.h"

#include <stddef.h>
#include <string.h>

#define ONE_IN 64
#define LONGEST_PIECE 64

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static size_t below(struct random *random, size_t bound)
{
    return random_below(random, (uint32_t)bound);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    struct random random = {seed};
    if (size == 0 || size >= max_size || below(&random, ONE_IN) != 0) {
        size_t usual = 2 * size + LONGEST_PIECE; /* Or it would splice in long inputs too often. */
        return LLVMFuzzerMutate(data, size, usual < max_size ? usual : max_size);
    }
    size_t end = 1 + below(&random, size);
    size_t longest = below(&random, 2) ? 1 : end < LONGEST_PIECE ? end : LONGEST_PIECE;
    size_t piece = 1 + below(&random, longest);
    size_t added = 1 + below(&random, ((max_size - size - 1) >> below(&random, 10)) + 1);
    memmove(data + end + added, data + end, size - end);
    for (size_t i = end; i < end + added; i++)
        data[i] = data[i - piece];
    return size + added;
}
