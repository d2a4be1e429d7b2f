/* The differences between two files that must make none to their result. */
#ifndef SOLVER_LAYOUT_H
#define SOLVER_LAYOUT_H

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

struct span {
    const char *at, *end;
};

/* The file without its byte-order mark and its final Ctrl-Z. */
struct span layout_text(const struct buffer *file);

/* The size of the line end, or of the blank, that starts at `at`. 0 if none does. */
size_t layout_line_end(const char *at, const char *end);
size_t layout_blank(const char *at, const char *end);

/* A whole UTF-8 sequence, or else one byte. */
struct layout_character {
    uint32_t code;
    size_t size;
    bool is_utf8;
    bool invisible; /* A control, or what a screen shows as nothing. No blank is. */
};

struct layout_character layout_character(const char *at, const char *end);

/* Whether the file has only printable ASCII, tabs, LF and CRLF, and none of `banned`. */
bool layout_is_plain(const struct buffer *file, const char *banned);

/* Appends the file with other line ends, blanks and letter case, as `seed` decides. */
void layout_vary(struct buffer *to, const struct buffer *file, uint64_t seed);

/* Appends the file in the one layout that the references need to know: no byte-order mark, lower
 * case, a space for any blank and a line feed for any line end. */
void layout_clean(struct buffer *to, const struct buffer *file);

#endif
