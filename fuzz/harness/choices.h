/* The fuzzer's bytes, taken from the front as numbers and pieces. Once they run out, every number
 * is 0 and every piece is empty, so make 0 the choice that ends a loop or a recursion. */
#ifndef HARNESS_CHOICES_H
#define HARNESS_CHOICES_H

#include <stddef.h>
#include <stdint.h>

struct choices {
    const uint8_t *data;
    size_t size;
};

/* A number below `bound`, from as few bytes as can hold one. */
uint64_t choose_below(struct choices *choices, uint64_t bound);

/* The bytes before the next `separator`, or all that are left, as a string to free. */
char *choose_text(struct choices *choices, char separator);

/* A copy of some bytes that has nothing readable on either side, even when it is empty. */
struct exact {
    char *data;
    void *allocation;
};

struct exact exact_copy(const void *data, size_t size);
void exact_free(struct exact *exact);

#define SCOPED_EXACT(name, data, size) \
    __attribute__((cleanup(exact_free))) struct exact name = exact_copy(data, size)

#endif
