/* A large world is visited in no order, and the processor knows the addresses of few pages. */
#ifndef BLOCKS_PAGES_H
#define BLOCKS_PAGES_H

#include <stddef.h>

/* Asks for huge pages in memory that has not been touched yet. Only a hint. */
void pages_prefer_huge(void *memory, size_t size);

#endif
