#ifndef TESTS_BLOCKS_JUDGE_H
#define TESTS_BLOCKS_JUDGE_H

#include "blocks/world.h"

/* Fails unless the world is the judge's answer `expected`, by its lists and by its arrays. */
void assert_world_is(struct world *world, const char *expected);

#endif
