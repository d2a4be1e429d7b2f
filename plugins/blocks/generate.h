/* Writes valid jobs that aim at what solutions get wrong: commands within one stack, and covered
 * blocks. */
#ifndef BLOCKS_GENERATE_H
#define BLOCKS_GENERATE_H

#include "scanner/chooser.h"
#include "scanner/printer.h"

/* The descriptor's generate(). The size is the number of commands. */
enum spoold_status blocks_generate(uint64_t seed, uint64_t size, struct spoold_output *output);

/* The same, for a world of any size. False without memory. */
bool blocks_write_job(struct printer *printer, const struct chooser *chooser, uint32_t blocks,
                      uint64_t commands);

#endif
