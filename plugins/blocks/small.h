/* The world's fast path, for as few blocks as the contest has. All of them fit in a vector or two,
 * and a command updates every block at once, with no branch that could be mispredicted. */
#ifndef BLOCKS_SMALL_H
#define BLOCKS_SMALL_H

#include "blocks/command.h"
#include "scanner/scanner.h"

#define SMALL_BLOCKS 32

/* A lane without a block starts as zero, and so follows some block until it is sent home. */
struct small_world {
    _Alignas(SMALL_BLOCKS) int8_t place[SMALL_BLOCKS];
    int8_t depth[SMALL_BLOCKS]; /* How many blocks are above each. */
};

/* Reads and obeys commands for as long as the reader's fast path would take them. */
typedef struct tally small_run_fn(struct small_world *world, struct scanner *scanner,
                                  uint32_t blocks);

small_run_fn small_run_narrow, small_run_wide;

#endif
