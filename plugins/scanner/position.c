#include "scanner/position.h"

#include "scanner/unicode.h"
#include "vector/vector.h"

static void pass_character(struct position *position, const char *token)
{
    const char *at = position->at;
    if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
        position->line++;
        position->column = 1;
    } else {
        position->column++;
    }
    position->at += *at & 0x80 ? unicode_read(at, token).size : 1;
}

/* Passes a whole window at once, if it is ASCII. It looks at one byte more. */
static bool pass_window(struct position *position)
{
    vector_bytes wide[WINDOW_VECTORS], line_ends[WINDOW_VECTORS];
    for (size_t i = 0; i < WINDOW_VECTORS; i++) {
        const char *at = position->at + i * VECTOR_SIZE;
        vector_bytes bytes = vector_load(at);
        wide[i] = bytes < 0;
        line_ends[i] = (bytes == '\n') | ((bytes == '\r') & (vector_load(at + 1) != '\n'));
    }
    if (vector_bits(wide))
        return false;
    uint64_t ends = vector_bits(line_ends);
    position->at += WINDOW_SIZE;
    position->line += (uint64_t)__builtin_popcountll(ends);
    position->column = ends ? 1 + (uint64_t)__builtin_clzll(ends) : position->column + WINDOW_SIZE;
    return true;
}

void position_advance(struct position *position, const char *token)
{
    struct position moving = *position;
    while (moving.at < token) {
        size_t left = (size_t)(token - moving.at);
        if (left >= WINDOW_SIZE && pass_window(&moving))
            continue;
        for (const char *stop = left < WINDOW_SIZE ? token : moving.at + WINDOW_SIZE;
             moving.at < stop;)
            pass_character(&moving, token);
    }
    *position = moving;
}
