#include "host/arena.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The step of growth is a huge page. The first step stays on small pages, and its start is never
 * released, which keeps small jobs cheap in both memory and system calls. */
#define STEP HUGE_PAGE
#define KEPT ((size_t)256 << 10)

static size_t round_up(size_t size)
{
    return (size + STEP - 1) / STEP * STEP;
}

bool arena_open(struct arena *arena, size_t size)
{
    size_t reserved = round_up(size) + STEP;
    char *data =
        mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED)
        return false;
    madvise(data + STEP, reserved - STEP, MADV_HUGEPAGE); /* Only a hint. */
    *arena = (struct arena){.data = data, .reserved = reserved};
    return true;
}

void arena_close(struct arena *arena)
{
    munmap(arena->data, arena->reserved);
}

bool arena_extend(struct arena *arena, size_t size)
{
    if (size <= arena->usable)
        return true;
    if (size > arena->reserved)
        return false;
    /* Ask for a step more, so that the huge page being filled is usable as a whole. */
    size_t usable =
        round_up(size) + STEP < arena->reserved ? round_up(size) + STEP : arena->reserved;
    if (mprotect(arena->data, usable, PROT_READ | PROT_WRITE) != 0)
        return false;
    arena->usable = usable;
    return true;
}

/* It takes no more address space than before, so only a kernel without memory can refuse. */
static void unmap(struct arena *arena)
{
    if (mmap(arena->data, arena->mapped, PROT_READ | PROT_WRITE,
             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED)
        abort();
    if (arena->mapped > STEP)
        madvise(arena->data + STEP, arena->mapped - STEP, MADV_HUGEPAGE);
    arena->mapped = 0;
}

size_t arena_map(struct arena *arena, int file, size_t size)
{
    arena->mapped = size - size % (size_t)getpagesize();
    if (arena->mapped > 0 &&
        (mmap(arena->data, arena->mapped, PROT_READ | PROT_WRITE,
              MAP_FIXED | MAP_PRIVATE | MAP_NORESERVE, file, 0) == MAP_FAILED ||
         madvise(arena->data, arena->mapped, MADV_POPULATE_READ) != 0))
        unmap(arena);
    return arena->mapped;
}

void arena_release(struct arena *arena, size_t size)
{
    if (size > KEPT)
        madvise(arena->data + KEPT, size / KEPT * KEPT - KEPT, MADV_DONTNEED);
}

void arena_clear(struct arena *arena, size_t size)
{
    size_t start = arena->mapped, end = size < KEPT ? size : KEPT;
    if (arena->mapped > 0)
        unmap(arena);
    if (start < end)
        memset(arena->data + start, 0, end - start);
    if (size > KEPT)
        madvise(arena->data + KEPT, arena->usable - KEPT, MADV_DONTNEED);
}
