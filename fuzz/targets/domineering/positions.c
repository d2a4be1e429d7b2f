#include "targets/domineering/positions.h"

#include <ctype.h>
#include <string.h>

enum { MOST_CELLS = 128, MOST_BOARDS = 1000 };

static bool take(const char **at, const char *mark)
{
    *at += strspn(*at, " ");
    if (strncmp(*at, mark, strlen(mark)) != 0)
        return false;
    *at += strlen(mark);
    *at += strspn(*at, " ");
    return true;
}

static bool read_side(const char **at, int *side)
{
    for (*side = 0; isdigit((unsigned char)**at) && *side <= MOST_CELLS; ++*at)
        *side = 10 * *side + **at - '0';
    return *side >= 1 && *side <= MOST_CELLS;
}

static bool read_rectangle(const char **at, struct reference_board *board)
{
    memset(board->free, true, sizeof board->free);
    return read_side(at, &board->rows) && (take(at, "x") || take(at, "\u00d7")) &&
           read_side(at, &board->columns) && board->rows * board->columns <= MOST_CELLS;
}

static bool read_drawing(const char **at, struct reference_board *board)
{
    board->rows = 0;
    board->columns = (int)strspn(*at, ".#");
    do {
        if (board->columns == 0 || (int)strspn(*at, ".#") != board->columns ||
            (board->rows + 1) * board->columns > MOST_CELLS)
            return false;
        for (int column = 0; column < board->columns; column++)
            board->free[board->rows * board->columns + column] = *(*at)++ == '.';
        board->rows++;
    } while (take(at, "|"));
    return true;
}

static bool read_sum(const char **at, struct sum *sum)
{
    sum->count = sum->free_cells = sum->largest = 0;
    do {
        struct reference_board *board =
            &sum->boards[sum->count < KEPT_BOARDS ? sum->count : KEPT_BOARDS];
        if (++sum->count > MOST_BOARDS ||
            !(isdigit((unsigned char)**at) ? read_rectangle : read_drawing)(at, board))
            return false;
        int cells = 0;
        for (int cell = 0; cell < board->rows * board->columns; cell++)
            cells += board->free[cell];
        sum->free_cells += cells;
        sum->largest = cells > sum->largest ? cells : sum->largest;
    } while (take(at, "+"));
    return **at == '\n';
}

static bool starts_picture(const char *at)
{
    size_t width = strspn(at, ".#");
    for (int row = 0; row < 2; row++) {
        at += strspn(at, " ");
        if (width == 0 || strspn(at, ".#") != width)
            return false;
        at += width;
        if (!take(&at, "\n"))
            return false;
    }
    return true;
}

bool positions_read(struct positions *positions, const struct buffer *clean)
{
    const char *at = clean->data;
    for (positions->count = 0;; positions->count++) {
        at += strspn(at, " \n");
        if (take(&at, "end"))
            return at + strspn(at, " \n") == clean->data + clean->size;
        size_t slot = positions->count < KEPT_POSITIONS ? positions->count : KEPT_POSITIONS;
        if (starts_picture(at) || !read_sum(&at, &positions->sums[slot]))
            return false;
    }
}
