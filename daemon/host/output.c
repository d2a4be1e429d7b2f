#include "host/output.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

/* Under AddressSanitizer, a plugin that prints past the room it reserved is caught at once. */
#ifdef SPOOLD_SANITIZE
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(data, size) ((void)(data), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(data, size) ((void)(data), (void)(size))
#endif
#define RED_ZONE 64

static struct output *output_of(struct spoold_output *services)
{
    return CONTAINER_OF(services, struct output, services);
}

static void take_back_room(struct output *output)
{
    ASAN_UNPOISON_MEMORY_REGION(output->arena.data + output->size + output->lent, RED_ZONE);
    output->lent = 0;
}

static void fail(struct output *output, enum verdict verdict, const char *message)
{
    if (output->verdict != VERDICT_SOLVED)
        return;
    output->verdict = verdict;
    diagnostic_set(&output->diagnostic, "%s", message);
}

static char *make_room(struct output *output, size_t size)
{
    take_back_room(output);
    if (!arena_extend(&output->arena, output->size + size))
        fail(output, VERDICT_NO_MEMORY, "");
    if (output->verdict != VERDICT_SOLVED)
        return NULL;
    if (output->touched < output->size + size)
        output->touched = output->size + size;
    return output->arena.data + output->size;
}

static bool fits(struct output *output, size_t size)
{
    if (output->verdict == VERDICT_SOLVED && size > output->limit - output->size) {
        fail(output, VERDICT_OUTPUT_TOO_LARGE, "");
        if (output->overflowed)
            output->overflowed(output);
    }
    return output->verdict == VERDICT_SOLVED;
}

static bool write_bytes(struct spoold_output *services, const void *data, size_t size)
{
    struct output *output = output_of(services);
    char *room = fits(output, size) ? make_room(output, size) : NULL;
    if (room && size > 0) {
        memcpy(room, data, size);
        output->size += size;
    }
    return room != NULL;
}

__attribute__((format(printf, 2, 0))) static bool
write_format(struct spoold_output *services, const char *format, va_list arguments)
{
    enum { USUAL = 256 };
    struct output *output = output_of(services);
    char *room = make_room(output, USUAL);
    if (!room)
        return false;

    va_list again;
    va_copy(again, arguments);
    int printed = vsnprintf(room, USUAL, format, arguments);
    size_t size = (size_t)printed;
    if (printed < 0)
        fail(output, VERDICT_CRASHED, "crashed: the solver's spoold_printf could not be formatted");
    else if (fits(output, size) && size >= USUAL && make_room(output, size + 1))
        vsnprintf(room, size + 1, format, again);
    va_end(again);

    if (output->verdict != VERDICT_SOLVED)
        return false;
    output->size += size;
    return true;
}

static char *reserve(struct spoold_output *services, size_t size)
{
    struct output *output = output_of(services);
    if (size > SPOOLD_RESERVE_MAX) {
        fail(output, VERDICT_CRASHED, "crashed: the solver reserved more than SPOOLD_RESERVE_MAX");
        return NULL;
    }
    char *room = make_room(output, size + RED_ZONE);
    if (room) {
        output->lent = size;
        ASAN_POISON_MEMORY_REGION(room + size, RED_ZONE);
    }
    return room;
}

static void commit(struct spoold_output *services, size_t size)
{
    struct output *output = output_of(services);
    if (size > output->lent)
        fail(output, VERDICT_CRASHED, "crashed: the solver committed more than it had reserved");
    take_back_room(output);
    if (fits(output, size))
        output->size += size;
}

__attribute__((format(printf, 3, 0))) static void
record_error(struct spoold_output *services, size_t offset, const char *format, va_list arguments)
{
    struct output *output = output_of(services);
    if (output->verdict != VERDICT_SOLVED)
        return;
    fail(output, VERDICT_BAD_INPUT, "");
    output->error_offset = offset;
    vsnprintf(output->diagnostic.message, sizeof output->diagnostic.message, format, arguments);
}

bool output_open(struct output *output, size_t limit)
{
    *output = (struct output){
        .services = {write_bytes, write_format, reserve, commit, record_error},
        .limit = limit,
    };
    return arena_open(&output->arena, limit + SPOOLD_RESERVE_MAX + RED_ZONE);
}

void output_close(struct output *output)
{
    take_back_room(output);
    arena_close(&output->arena);
}

void output_reset(struct output *output)
{
    take_back_room(output);
    arena_clear(&output->arena, output->touched);
    if (output->verdict != VERDICT_SOLVED)
        output->diagnostic = (struct diagnostic){0};
    output->size = output->touched = 0;
    output->verdict = VERDICT_SOLVED;
    output->error_offset = SPOOLD_NOWHERE;
}
