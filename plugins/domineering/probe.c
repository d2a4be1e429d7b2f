/* Recognises a file by its lines. No other format has a line that starts like a board, and a line
 * of prose that does goes on with words. */
#include "domineering/reader.h"

#include <string.h>

#define SCORE_DAMAGED 45

enum line {
    LINE_FOREIGN,
    LINE_DOTS,   /* Cells of one row: or an ellipsis, or strategy's end mark. */
    LINE_ROW,    /* The same, with both kinds of cell. */
    LINE_SPOILT, /* It starts like boards, but holds a word. */
    LINE_BOARDS,
    LINE_END
};

static bool skip_digits(struct scanner *scanner)
{
    const char *start = scanner->at;
    while (scanner_at_digit(scanner))
        scanner->at++;
    return scanner->at != start;
}

static enum line classify_cells(struct scanner *scanner)
{
    const char *start = scanner->at;
    while (scanner_peek(scanner) == '.' || scanner_peek(scanner) == '#')
        scanner->at++;
    size_t cells = (size_t)(scanner->at - start);
    if (cells == 0)
        return LINE_FOREIGN;

    scanner_skip_blanks(scanner);
    if (scanner_at_line_end(scanner))
        return memchr(start, '.', cells) && memchr(start, '#', cells) ? LINE_ROW : LINE_DOTS;
    if (scanner_peek(scanner) == '|' || scanner_peek(scanner) == '+')
        return LINE_BOARDS;

    /* The first row may hold a stray character. */
    for (; !scanner_at_line_end(scanner); scanner->at++)
        if (scanner_take(scanner, "|.") || scanner_take(scanner, "|#"))
            return LINE_BOARDS;
    return LINE_FOREIGN;
}

/* Judges a line by its start. */
static enum line classify(struct scanner *scanner)
{
    if (scanner_word(scanner, "end")) {
        scanner_skip_blanks(scanner);
        return scanner_at_line_end(scanner) ? LINE_END : LINE_FOREIGN;
    }
    if (!skip_digits(scanner))
        return classify_cells(scanner);
    bool sized = reader_take_times(scanner) && (skip_digits(scanner) || scanner_at_end(scanner));
    return sized ? LINE_BOARDS : LINE_FOREIGN;
}

static enum line take_line(struct scanner *scanner)
{
    enum line kind = classify(scanner);
    for (int letters = 0; !scanner_at_line_end(scanner); scanner->at++) {
        int byte = scanner_peek(scanner);
        letters = byte >= 'a' && byte <= 'z' ? letters + 1 : 0;
        if (letters == 2 && kind == LINE_BOARDS)
            kind = LINE_SPOILT;
    }
    return kind;
}

int domineering_probe(const char *data, size_t size)
{
    struct scanner scanner;
    struct scanner_sample sample;
    scanner_open_probe(&scanner, &sample, data, size);

    unsigned lines[LINE_END + 1] = {0};
    for (; !scanner_at_end(&scanner); scanner_skip_space(&scanner))
        lines[take_line(&scanner)]++;

    bool ended = lines[LINE_END] > 0;
    unsigned own = lines[LINE_BOARDS] + lines[LINE_ROW];
    if (lines[LINE_FOREIGN] + lines[LINE_SPOILT] == 0 && (ended || lines[LINE_BOARDS] > 0))
        return SPOOLD_PROBE_MAX;

    /* Allow for a title or a few bad lines, but not for a text that mentions a size. */
    if (ended)
        own += lines[LINE_SPOILT];
    return own > 0 && lines[LINE_FOREIGN] <= own + ended ? SCORE_DAMAGED : 0;
}
