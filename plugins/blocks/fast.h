/* The reader's fast path, for commands in ASCII whose blocks have at most seven digits. It reports
 * no error; what it does not take, it leaves to the plain path. */
#ifndef BLOCKS_FAST_H
#define BLOCKS_FAST_H

#include "blocks/command.h"
#include "scanner/scanner.h"

#define BLOCKS_FAST_GROUP 4 /* It may take nothing unless there is room for this many. */

/* Takes up to `room` commands, at most BLOCKS_BATCH, from the start of a token. Returns how many.
 */
typedef size_t blocks_fast_fn(struct scanner *scanner, uint32_t blocks, struct command *commands,
                              size_t room);

blocks_fast_fn blocks_read_fast_narrow, blocks_read_fast_wide;

#endif
