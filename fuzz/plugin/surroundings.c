#include "plugin/surroundings.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define STACK_FILLED ((size_t)256 << 10)
#define HEAP_FILLED ((size_t)64 << 20)  /* Of each block. */
#define HURRIED_FILL ((size_t)16 << 10) /* Of either, while an engine searches. */
#define ASAN_FILL 0xbe /* AddressSanitizer starts a block with it, unless it is calloc's. */
#define LATER_SECONDS (((400 * 24 + 1) * 60 + 1) * 60 + 1) /* Changes every field of a date. */
#define NO_PID (1 << 22) /* Linux gives no process this id or a higher one. */

/* The hooks take no context. */
static struct {
    struct surroundings now;
    bool entered, hurried;
    char *(*reserve)(struct spoold_output *output, size_t size);
} state;

__attribute__((weak)) int __sanitizer_install_malloc_and_free_hooks(void (*allocated)(void *block,
                                                                                      size_t size),
                                                                    void (*freed)(void *block));

static void on_allocated(void *block, size_t size)
{
    size_t most = state.hurried ? HURRIED_FILL : HEAP_FILLED;
    if (state.entered && size > 0 && *(unsigned char *)block == ASAN_FILL)
        memset(block, state.now.fill, size < most ? size : most);
}

static void on_freed(void *block)
{
    (void)block;
}

static char *reserve_filled(struct spoold_output *output, size_t size)
{
    char *room = state.reserve(output, size);
    return room ? memset(room, state.now.fill, size) : NULL;
}

__attribute__((noinline, no_sanitize("address"))) void surroundings_fill_stack(void)
{
    char below[STACK_FILLED];
    size_t size = state.hurried ? HURRIED_FILL : sizeof below;
    memset(below + sizeof below - size, state.now.fill, size);
    __asm__ volatile("" : : "r"(below) : "memory");
}

void surroundings_enter(struct surroundings surroundings, struct spoold_output *output)
{
    if (!state.reserve) {
        state.reserve = output->reserve;
        output->reserve = reserve_filled;
        state.hurried = getenv("SPOOLD_FUZZ_HURRY") != NULL;
        if (__sanitizer_install_malloc_and_free_hooks)
            __sanitizer_install_malloc_and_free_hooks(on_allocated, on_freed);
    }
    state.now = surroundings;
    state.entered = true;
    surroundings_fill_stack();
}

void surroundings_leave(void)
{
    state.entered = false;
}

/* The runner renames the plugin's calls of each NAME below to plugin_NAME; see `renamed`. */
#define RENAMED(type, name, parameters) \
    type plugin_##name parameters;      \
    type plugin_##name parameters

RENAMED(time_t, time, (time_t * copy))
{
    time_t now = time(NULL) + (state.now.later ? LATER_SECONDS : 0);
    return copy ? *copy = now : now;
}

RENAMED(pid_t, getpid, (void))
{
    return getpid() + (state.now.later ? NO_PID : 0);
}

/* An engine notices exit(), but not the ways out that run no handler. */
#define EXIT(name)                    \
    RENAMED(void, name, (int status)) \
    {                                 \
        exit(status);                 \
    }
EXIT(_exit)
EXIT(_Exit)
EXIT(quick_exit)

/* AddressSanitizer keeps a function's arrays and structs in a frame apart from the stack, from one
 * of eleven allocators. A frame ends in a red zone, whose last word is the allocator's own. */
#define FRAME(class)                                                           \
    __attribute__((weak)) void *__asan_stack_malloc_##class(size_t size);      \
    RENAMED(void *, __asan_stack_malloc_##class, (size_t size))                \
    {                                                                          \
        void *frame = __asan_stack_malloc_##class(size);                       \
        return frame ? memset(frame, state.now.fill, size - sizeof frame) : 0; \
    }
FRAME(0)
FRAME(1)
FRAME(2)
FRAME(3)
FRAME(4)
FRAME(5)
FRAME(6)
FRAME(7)
FRAME(8)
FRAME(9)
FRAME(10)
