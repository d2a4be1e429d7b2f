#include "domineering/board.h"

#include "domineering/board_narrow.h"

#include <stddef.h>

typedef cellset word;
#include "domineering/pieces.h"

cellset board_inner(const struct board *board)
{
    return inner_cells(board->columns);
}

cellset board_moves(const struct board *board, enum player player)
{
    return board->free & (player == ALICE ? row_up(board->columns, board->free)
                                          : board->free >> 1 & board_inner(board));
}

struct board board_after(const struct board *board, enum player player, unsigned cell)
{
    struct board after = *board;
    after.free ^= cells_only(cell) | cells_only(cell + (player == ALICE ? board->columns : 1));
    return after;
}

unsigned board_image_cell(const struct board *board, unsigned image, unsigned cell)
{
    unsigned row = cell / board->columns, column = cell % board->columns;
    if (image & IMAGE_MIRROR_ROWS)
        row = board->rows - 1 - row;
    if (image & IMAGE_MIRROR_COLUMNS)
        column = board->columns - 1 - column;
    return image & IMAGE_TRANSPOSE ? column * board->rows + row : row * board->columns + column;
}

/* A mirror turns whole lines about, so it moves a row or a column at a time. */
static cellset mirror_lines(cellset free, cellset first_line, unsigned lines, unsigned step)
{
    cellset mirrored = 0;
    for (unsigned line = 0; line < lines; line++, free = row_up(step, free))
        mirrored = row_down(step, mirrored) | (free & first_line);
    return mirrored;
}

static struct board transpose(const struct board *board)
{
    struct board result = {0, board->columns, board->rows};
    cellset below = board->free, first_row = cells_below(board->columns);
    for (unsigned row = 0; below; row++, below = row_up(board->columns, below))
        for (cellset cells = below & first_row; cells; cells &= cells - 1)
            result.free |= cells_only(cells_first(cells) * board->rows + row);
    return result;
}

struct board board_image(const struct board *board, unsigned image)
{
    struct board result = *board;
    unsigned columns = board->columns;
    if (image & IMAGE_MIRROR_ROWS)
        result.free = mirror_lines(result.free, cells_below(columns), board->rows, columns);
    if (image & IMAGE_MIRROR_COLUMNS)
        result.free = mirror_lines(result.free, ~board_inner(board) >> (columns - 1), columns, 1);
    return image & IMAGE_TRANSPOSE ? transpose(&result) : result;
}

int board_compare(const struct board *a, const struct board *b)
{
    if (a->columns != b->columns)
        return a->columns < b->columns ? -1 : 1;
    return (a->free > b->free) - (a->free < b->free);
}

struct board board_least_mirror(const struct board *board)
{
    struct board least = *board;
    for (unsigned image = 1; image < IMAGE_TRANSPOSE; image++) {
        struct board mirrored = board_image(board, image);
        if (board_compare(&mirrored, &least) < 0)
            least = mirrored;
    }
    return least;
}

static cellset take(struct board *board, struct piece *piece)
{
    if (!board->free)
        return 0;
    cellset cells = board->free > UINT64_MAX || board->columns > 64
                        ? find_piece(board->columns, board->free, piece)
                        : narrow_piece(board->columns, (uint64_t)board->free, piece);
    board->free ^= cells;
    return cells;
}

cellset board_take_cells(struct board *board)
{
    return take(board, NULL);
}

bool board_take_piece(struct board *board, struct piece *piece)
{
    return take(board, piece) != 0;
}
