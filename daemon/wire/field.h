/* The fields that messages are made of: little-endian numbers, and bytes after their count.
 *
 * All parsing goes through a cursor. Its failure sticks and its reads then give zeros, so a
 * decoder reads every field and checks once, with field_finished(). */
#ifndef WIRE_FIELD_H
#define WIRE_FIELD_H

#include "base/buffer.h"
#include "base/problem.h"

#include <stdint.h>

#define FIELD_NUMBER_SIZE ((size_t)8)

struct cursor {
    const char *data;
    size_t size;
    bool failed;
};

void field_put_number(struct buffer *to, uint64_t number);
void field_put_bytes(struct buffer *to, const char *data, size_t size);
void field_put_text(struct buffer *to, const char *text);

/* Fails on a number above `max`. */
uint64_t field_get_number(struct cursor *cursor, uint64_t max);

/* Fails on more than `room` bytes. Returns their count. */
size_t field_get_bytes(struct cursor *cursor, char *to, size_t room);

/* Fails on text that holds a NUL or does not fit. `to` is always terminated. */
void field_get_text(struct cursor *cursor, char *to, size_t room);

/* Whether every read succeeded and nothing is left over. */
MUST_USE bool field_finished(const struct cursor *cursor);

#endif
