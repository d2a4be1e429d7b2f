/* The Blocks Problem solved as its statement words it, with an array for each stack. It shares no
 * code with the solver, and is for small worlds: each command takes O(n) time. */
#ifndef TESTS_BLOCKS_REFERENCE_H
#define TESTS_BLOCKS_REFERENCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct reference_command {
    uint32_t a, b; /* Below the number of blocks. */
    bool move;     /* Otherwise "pile". */
    bool onto;     /* Otherwise "over". */
    bool ignored;  /* Set by reference_blocks(). */
    size_t line;   /* For a trace. */
};

/* The result in the format `judge`, or `trace`. The caller frees it. */
char *reference_blocks(uint32_t blocks, struct reference_command *commands, size_t count);
char *reference_blocks_trace(uint32_t blocks, struct reference_command *commands, size_t count);

#endif
