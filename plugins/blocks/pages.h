/* Memory for a world. A large one gets huge pages: it is visited in no order, and the processor
 * knows the addresses of few pages. They are also quicker to get than many small ones. */
#ifndef BLOCKS_PAGES_H
#define BLOCKS_PAGES_H

#include <stddef.h>

/* Zeroed. NULL without memory. */
void *pages_new(size_t size);
void pages_free(void *memory, size_t size);

#endif
