/* The reader's fast path, for commands as programs write them: one space between the words, and
 * one space or line end after them. It reports no error; what it does not take, it leaves to the
 * plain path. */
#ifndef BLOCKS_FAST_H
#define BLOCKS_FAST_H

#include "blocks/command.h"
#include "scanner/scanner.h"

/* Takes up to `room` commands, and returns how many. */
size_t blocks_read_fast(struct scanner *scanner, uint32_t blocks, struct command *commands,
                        size_t room);

#endif
