#include "targets/domineering/errors.h"

#include "solver/mistake.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define CELLS ".#"
#define DIGITS "0123456789"
enum { MOST_CELLS = 128, MOST_BOARDS = 1000 };

static bool take_mark(struct rereading *text, char mark)
{
    text->at += strspn(text->at, BLANKS);
    if (tolower((unsigned char)*text->at) != mark)
        return false;
    text->at += 1 + strspn(text->at + 1, BLANKS);
    return true;
}

static bool read_side(struct rereading *text, const char *name, unsigned long *side)
{
    *side = isdigit((unsigned char)*text->at) ? strtoul(text->at, NULL, 10) : 0;
    if (*side < 1 || *side > MOST_CELLS)
        return reread_expected(text, "a number of %s from 1 to 128", name);
    text->at += strspn(text->at, DIGITS);
    return true;
}

static bool read_rectangle(struct rereading *text)
{
    const struct rereading start = *text;
    unsigned long rows, columns;
    return read_side(text, "rows", &rows) &&
           (take_mark(text, 'x') || reread_expected(text, "'x' and the number of columns")) &&
           read_side(text, "columns", &columns) &&
           (rows * columns <= MOST_CELLS ||
            reread_expected(&start, "a board of at most 128 cells, found one of %lu",
                            rows * columns));
}

static bool read_drawing(struct rereading *text)
{
    size_t first = strspn(text->at, CELLS), room = MOST_CELLS;
    do {
        const struct rereading start = *text;
        size_t width = strspn(text->at, CELLS);
        text->at += width < room ? width : room;
        if (width > room)
            return reread_expected(text, "a board of at most 128 cells, found more");
        if (width == 0 || !strchr(text->gaps, *text->at))
            return reread_expected(text, "'.' or '#'");
        if (width != first)
            return reread_expected(
                &start, "a row as long as the first (%zu), found one of length %zu", first, width);
        room -= width;
    } while (take_mark(text, '|'));
    return true;
}

static bool read_position(struct rereading *text)
{
    size_t boards = 0;
    do {
        if (strspn(text->at, CELLS DIGITS) == 0)
            return reread_expected(text, "a board such as '2x3' or '..#|...'%s",
                                   boards == 0 ? ", or 'end'" : "");
        if (++boards > MOST_BOARDS)
            return reread_expected(text, "at most 1000 boards in a position, found more");
        if (!(isdigit((unsigned char)*text->at) ? read_rectangle : read_drawing)(text))
            return false;
    } while (take_mark(text, '+'));
    return strchr("\r\n", *text->at) || reread_expected(text, "'+' or the end of the line");
}

/* The last line has no end, and has only boards and marks, with a mark in each gap. */
static bool is_cut_short(const char *at)
{
    if (at[strspn(at, CELLS DIGITS BLANKS "xX|+")])
        return false;
    for (size_t word; *at; at += strcspn(at, CELLS DIGITS)) {
        word = strspn(at, CELLS DIGITS);
        at += word + strspn(at + word, BLANKS);
        if (word > 0 && strspn(at, CELLS DIGITS) > 0)
            return false;
    }
    return true;
}

static bool starts_picture(const char *at)
{
    size_t width = strspn(at, CELLS);
    for (int row = 0; row < 2; row++) {
        at += strspn(at, BLANKS);
        if (width == 0 || strspn(at, CELLS) != width)
            return false;
        at += width + strspn(at + width, BLANKS "\r");
        if (*at++ != '\n')
            return false;
    }
    return true;
}

static bool read_job(struct rereading *text)
{
    do {
        text->at += strspn(text->at, BLANKS "\r\n");
        if (is_cut_short(text->at)) {
            text->at += strlen(text->at);
            return reread_expected(text, "'end' after the last position");
        }
        if (starts_picture(text->at))
            return reread_expected(text, "one position a line, found rows that may be one picture");
        if (!strchr("|+", *text->at) && reread_word(text, "end")) {
            text->at += strspn(text->at, BLANKS "\r\n");
            return reread_expected(text, "nothing after 'end'");
        }
    } while (read_position(text));
    return false;
}

void errors_check(const struct result *result, const struct buffer *file)
{
    struct rereading text = {.gaps = BLANKS "\r\n|+"};
    if (reread_open(&text, result, file, ""))
        read_job(&text);
}
