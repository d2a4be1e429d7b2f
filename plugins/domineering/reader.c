#include "domineering/reader.h"

#define A_BOARD "a board such as '2x3' or '..#|...'"

static bool at_cell(const struct scanner *scanner)
{
    return scanner_peek(scanner) == '.' || scanner_peek(scanner) == '#';
}

/* Takes a mark with the blanks around it. Those before it go even if it is absent. */
static bool take_mark(struct scanner *scanner, const char *mark)
{
    scanner_skip_blanks(scanner);
    if (!scanner_take(scanner, mark))
        return false;
    scanner_skip_blanks(scanner);
    return true;
}

bool reader_take_times(struct scanner *scanner)
{
    return take_mark(scanner, "x") || take_mark(scanner, "\u00d7");
}

static enum spoold_status read_side(struct scanner *scanner, const char *name, unsigned *side)
{
    struct scanner start = *scanner;
    uint64_t number;
    if (!scanner_digits(scanner, BOARD_CELLS_MAX, &number) || number == 0)
        return scanner_expected(&start, "a number of %s from 1 to %d", name, BOARD_CELLS_MAX);
    *side = (unsigned)number;
    return SPOOLD_OK;
}

/* rectangle = number "x" number */
static enum spoold_status read_rectangle(struct scanner *scanner, struct board *board)
{
    size_t start = scanner_offset(scanner);
    if (read_side(scanner, "rows", &board->rows) != SPOOLD_OK)
        return SPOOLD_ERROR;
    if (!reader_take_times(scanner))
        return scanner_expected(scanner, "'x' and the number of columns");
    if (read_side(scanner, "columns", &board->columns) != SPOOLD_OK)
        return SPOOLD_ERROR;

    unsigned cells = board->rows * board->columns;
    if (cells > BOARD_CELLS_MAX)
        return spoold_error(scanner->output, start,
                            "expected a board of at most %d cells, found one of %u",
                            BOARD_CELLS_MAX, cells);
    board->free = cells_below(cells);
    return SPOOLD_OK;
}

/* drawing = row { "|" row }
 * row     = ("." | "#") { "." | "#" } */
static enum spoold_status read_drawing(struct scanner *scanner, struct board *board)
{
    unsigned cell = 0;
    do {
        size_t start = scanner_offset(scanner);
        unsigned width = 0;
        for (; at_cell(scanner); scanner->at++, cell++, width++) {
            if (cell == BOARD_CELLS_MAX)
                return spoold_error(scanner->output, scanner_offset(scanner),
                                    "expected a board of at most %d cells, found more",
                                    BOARD_CELLS_MAX);
            if (scanner_peek(scanner) == '.')
                board->free |= cells_only(cell);
        }

        /* A row that stops at a stray character is not merely short. */
        struct scanner ahead = *scanner;
        scanner_skip_token(&ahead);
        if (width == 0 || ahead.at != scanner->at)
            return scanner_expected(scanner, "'.' or '#'");
        if (board->rows++ > 0 && width != board->columns)
            return spoold_error(scanner->output, start,
                                "expected a row as long as the first (%u), found one of length %u",
                                board->columns, width);
        board->columns = width;
    } while (take_mark(scanner, "|"));
    return SPOOLD_OK;
}

/* position = board { "+" board }
 * board    = rectangle | drawing */
static enum spoold_status read_position(struct scanner *scanner, struct position *position)
{
    position->offset = scanner_offset(scanner);
    position->count = 0;
    do {
        if (!scanner_at_digit(scanner) && !at_cell(scanner))
            return scanner_expected(scanner, "%s",
                                    position->count ? A_BOARD : A_BOARD ", or 'end'");
        if (position->count == POSITION_BOARDS_MAX)
            return spoold_error(scanner->output, scanner_offset(scanner),
                                "expected at most %d boards in a position, found more",
                                POSITION_BOARDS_MAX);
        struct board *board = &position->boards[position->count++];
        *board = (struct board){0};
        if ((at_cell(scanner) ? read_drawing : read_rectangle)(scanner, board) != SPOOLD_OK)
            return SPOOLD_ERROR;
    } while (take_mark(scanner, "+"));
    return scanner_at_line_end(scanner) ? SPOOLD_OK
                                        : scanner_expected(scanner, "'+' or the end of the line");
}

/* Whether all that is left is an unfinished line that could be part of a position. */
static bool ends_early(const struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    do {
        while (at_cell(&ahead) || scanner_at_digit(&ahead))
            ahead.at++;
    } while (reader_take_times(&ahead) || take_mark(&ahead, "|") || take_mark(&ahead, "+"));
    return scanner_at_end(&ahead);
}

/* The width of a line that is one row and nothing else, or else 0. Moves to the next line. */
static size_t take_lone_row(struct scanner *scanner)
{
    scanner_skip_blanks(scanner);
    size_t width = 0;
    for (; at_cell(scanner); scanner->at++)
        width++;
    scanner_skip_blanks(scanner);
    bool lone =
        scanner_take(scanner, "\r\n") || scanner_take(scanner, "\n") || scanner_take(scanner, "\r");
    return lone ? width : 0;
}

/* Rows of one width, each under the other, may be several boards or a picture of one. */
static bool starts_picture(struct scanner ahead)
{
    size_t width = take_lone_row(&ahead);
    return width > 0 && take_lone_row(&ahead) == width;
}

/* file = { position line-end } "end" */
enum reading reader_next(struct scanner *scanner, struct position *position)
{
    scanner->separators = "|+";
    scanner_skip_space(scanner);
    if (ends_early(scanner)) {
        scanner->at = scanner->end;
        scanner_expected(scanner, "'end' after the last position");
        return READ_ERROR;
    }
    if (starts_picture(*scanner)) {
        spoold_error(scanner->output, scanner_offset(scanner),
                     "expected one position a line, found rows that may be one picture: for one "
                     "board, join the rows with '|'; for several, put an empty line between them");
        return READ_ERROR;
    }
    if (!scanner_word(scanner, "end"))
        return read_position(scanner, position) == SPOOLD_OK ? READ_POSITION : READ_ERROR;

    scanner_skip_space(scanner);
    if (scanner_at_end(scanner))
        return READ_END;
    scanner_expected(scanner, "nothing after 'end'");
    return READ_ERROR;
}

enum spoold_status domineering_check(const struct spoold_input *input, struct spoold_output *output)
{
    struct scanner scanner;
    if (!scanner_open(&scanner, input, output))
        return SPOOLD_ERROR;
    struct position position;
    enum reading reading;
    do
        reading = reader_next(&scanner, &position);
    while (reading == READ_POSITION);
    return reading == READ_END ? SPOOLD_OK : SPOOLD_ERROR;
}
