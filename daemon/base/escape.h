/* Makes any bytes safe to show: the result is one line of valid UTF-8 that moves no cursor.
 *
 * Printable characters stay. A backslash is doubled; tab, line feed and carriage return become
 * \t, \n and \r; every other byte becomes \xNN. Different bytes never give the same text. */
#ifndef BASE_ESCAPE_H
#define BASE_ESCAPE_H

#include "base/buffer.h"

/* Appends the escaped bytes, and returns how many columns of a terminal they take. */
size_t escape_bytes(struct buffer *to, const char *data, size_t size);
size_t escape_text(struct buffer *to, const char *text);

/* Replaces the buffer's contents with what the first `size` bytes of a string stand for. */
const char *escape_undo(struct buffer *bytes, const char *text, size_t size);

#endif
