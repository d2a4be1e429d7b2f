/* The format `trace`: each command with the stacks that it changed, and then the final world. */
#ifndef BLOCKS_TRACE_H
#define BLOCKS_TRACE_H

#include "blocks/reader.h"
#include "blocks/world.h"

/* Reads the commands and carries them out, printing as it goes. */
enum spoold_status blocks_trace(struct blocks_reader *reader, struct world *world);

#endif
