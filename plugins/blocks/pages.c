#include "blocks/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define LARGE (HUGE_PAGE / 4)

static size_t in_huge_pages(size_t size)
{
    return (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

/* Linux aligns such a mapping since 6.7. Before that, its two ends have small pages. */
void *pages_new(size_t size)
{
    if (size < LARGE)
        return calloc(size, 1);
    void *memory =
        mmap(NULL, in_huge_pages(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, in_huge_pages(size), MADV_HUGEPAGE); /* Only a hint. */
    return memory;
}

void pages_free(void *memory, size_t size)
{
    if (size < LARGE)
        free(memory);
    else
        munmap(memory, in_huge_pages(size));
}
