/* Recognises a file by its lines. No other format has a line that starts like a board, and a line
 * of prose that does goes on with words. */
#include "domineering/reader.h"

#define DAMAGED 60
#define DOUBTFUL 20

enum line { LINE_OTHER, LINE_ROW, LINE_SPOILT, LINE_BOARDS, LINE_END };

static size_t skip_cells(struct scanner *scanner, bool *any_free)
{
    size_t count = 0;
    for (; scanner_peek(scanner) == '.' || scanner_peek(scanner) == '#'; scanner->at++, count++)
        *any_free = *any_free || scanner_peek(scanner) == '.';
    return count;
}

static bool skip_digits(struct scanner *scanner)
{
    const char *start = scanner->at;
    while (scanner_at_digit(scanner))
        scanner->at++;
    return scanner->at != start;
}

/* Moves to the end of the line. A line that starts like a board is spoilt if it has a word. */
static enum line finish_line(struct scanner *scanner, enum line kind)
{
    for (int letters = 0; !scanner_at_line_end(scanner); scanner->at++) {
        int byte = scanner_peek(scanner);
        letters = byte >= 'a' && byte <= 'z' ? letters + 1 : 0;
        if (letters == 2 && kind == LINE_BOARDS)
            kind = LINE_SPOILT;
    }
    return kind;
}

static enum line classify(struct scanner *scanner)
{
    if (scanner_word(scanner, "end")) {
        scanner_skip_blanks(scanner);
        return finish_line(scanner, scanner_at_line_end(scanner) ? LINE_END : LINE_OTHER);
    }
    if (skip_digits(scanner)) {
        bool sized =
            reader_take_times(scanner) && (skip_digits(scanner) || scanner_at_end(scanner));
        return finish_line(scanner, sized ? LINE_BOARDS : LINE_OTHER);
    }
    bool any_free = false;
    size_t cells = skip_cells(scanner, &any_free);
    scanner_skip_blanks(scanner);
    if (cells > 0 && (scanner_peek(scanner) == '|' || scanner_peek(scanner) == '+'))
        return finish_line(scanner, LINE_BOARDS);
    bool row = any_free && cells > 1 && scanner_at_line_end(scanner);
    return finish_line(scanner, row ? LINE_ROW : LINE_OTHER);
}

/* `end` may be all that there is to tell a row of cells from an ellipsis or a lone `#`. */
static bool only_cells(struct scanner line)
{
    bool any_free = false;
    size_t cells = skip_cells(&line, &any_free);
    scanner_skip_blanks(&line);
    return cells > 0 && scanner_at_line_end(&line);
}

int domineering_probe(const char *data, size_t size)
{
    struct scanner scanner;
    struct scanner_sample sample;
    scanner_open_probe(&scanner, &sample, data, size);

    unsigned lines[LINE_END + 1] = {0}, foreign = 0;
    for (; !scanner_at_end(&scanner); scanner_skip_space(&scanner)) {
        bool cells = only_cells(scanner);
        enum line kind = classify(&scanner);
        lines[kind]++;
        foreign += kind == LINE_OTHER && !cells;
    }

    bool ended = lines[LINE_END] > 0;
    if (foreign + lines[LINE_SPOILT] == 0) {
        if (ended || lines[LINE_BOARDS] > 0)
            return SPOOLD_PROBE_MAX;
        return lines[LINE_ROW] > 0 ? DOUBTFUL : 0;
    }
    /* Allow for a title or a few bad lines, but not for a text that mentions a size. */
    unsigned own = lines[LINE_BOARDS] + (ended ? lines[LINE_ROW] + lines[LINE_SPOILT] : 0);
    return own > 0 && foreign <= own + ended ? DAMAGED : 0;
}
