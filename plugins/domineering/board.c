#include "domineering/board.h"

/* In two steps, because a row may be as wide as the word. */
static cellset row_up(const struct board *board, cellset cells)
{
    return cells >> 1 >> (board->columns - 1);
}

static cellset row_down(const struct board *board, cellset cells)
{
    return cells << 1 << (board->columns - 1);
}

cellset board_inner(const struct board *board)
{
    cellset last_column = cells_only(board->columns - 1);
    for (unsigned done = board->columns; done < BOARD_CELLS_MAX; done *= 2)
        last_column |= last_column << done;
    return ~last_column;
}

cellset board_moves(const struct board *board, enum player player)
{
    return board->free &
           (player == ALICE ? row_up(board, board->free) : board->free >> 1 & board_inner(board));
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

struct board board_image(const struct board *board, unsigned image)
{
    struct board result = image & IMAGE_TRANSPOSE ? (struct board){0, board->columns, board->rows}
                                                  : (struct board){0, board->rows, board->columns};
    for (cellset cells = board->free; cells; cells &= cells - 1)
        result.free |= cells_only(board_image_cell(board, image, cells_first(cells)));
    return result;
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

static struct piece crop(const struct board *board, cellset cells)
{
    struct piece piece = {.top = cells_first(cells) / board->columns};
    cells >>= piece.top * board->columns;

    cellset shadow = 0;
    for (cellset rows = cells; rows; rows = row_up(board, rows), piece.board.rows++)
        shadow |= rows;
    shadow &= cells_below(board->columns);
    piece.left = cells_first(shadow);
    piece.board.columns = (unsigned)cells_count(shadow); /* Connected cells cast one shadow. */

    for (unsigned row = 0; row < piece.board.rows; row++, cells = row_up(board, cells))
        piece.board.free |= (cells & shadow) >> piece.left << (row * piece.board.columns);
    return piece;
}

cellset board_take_cells(struct board *board)
{
    cellset across = board_moves(board, BOB), down = board_moves(board, ALICE);
    cellset cells = (across | down) & -(across | down);
    for (cellset before = 0; cells != before;) {
        before = cells;
        cells |= (cells & across) << 1 | (cells >> 1 & across);
        cells |= row_down(board, cells & down) | (row_up(board, cells) & down);
    }
    board->free ^= cells;
    return cells;
}

bool board_take_piece(struct board *board, struct piece *piece)
{
    cellset cells = board_take_cells(board);
    if (cells)
        *piece = crop(board, cells);
    return cells != 0;
}
