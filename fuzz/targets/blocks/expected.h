/* The formats hdu, json and explain, written a second time from the manual. */
#ifndef TARGETS_BLOCKS_EXPECTED_H
#define TARGETS_BLOCKS_EXPECTED_H

#include "blocks/reference.h"

/* The result of these commands in any format. The caller frees it. */
char *expected_blocks(const char *format, uint32_t blocks, struct reference_command *commands,
                      size_t count);

#endif
