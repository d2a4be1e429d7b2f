#include "domineering/field.h"

#define MIRRORS IMAGE_TRANSPOSE
#define SCRAP_CELLS 14
#define STRIP_SCRAP_CELLS 20 /* A strip two cells wide has few shapes. */

static unsigned image_for(enum player player)
{
    return player == ALICE ? IMAGE_TRANSPOSE : 0;
}

static unsigned from_edge(unsigned place, unsigned last)
{
    return place < last - place ? place : last - place;
}

/* Among moves of like promise, try those in the second row from an edge, and near its ends. Always
 * starting from the same places also makes lines transpose. A domino that lies across a strip cuts
 * it, and two halves are far easier to settle than a short end and a long one. */
static int8_t charm(const struct board *view, unsigned place)
{
    if (view->columns == 2 && place / 2 == view->rows / 2)
        return 2 * PROMISE_PER_MOVE;
    unsigned row = from_edge(place / view->columns, view->rows - 1);
    unsigned column = from_edge(place % view->columns, view->columns - 2);
    return (int8_t)((row == 1 ? PROMISE_PER_MOVE / 2 : 0) - (int)column);
}

void field_lay_out(struct field *field, const struct board *board)
{
    for (unsigned image = 0; image < IMAGE_COUNT; image++) {
        field->free.in[image] = board_image(board, image).free;
        for (cellset cells = board->free; cells; cells &= cells - 1)
            field->cells[cells_first(cells)].in[image] =
                cells_only(board_image_cell(board, image, cells_first(cells)));
    }
    for (enum player player = ALICE; player <= BOB; player++) {
        struct board turned = board_image(board, image_for(player));
        field->view[player] = (struct view){board_inner(&turned), turned.columns};
        for (unsigned place = 0; place < board->rows * board->columns; place++) {
            field->cell_of[player][place] =
                (uint8_t)board_image_cell(&turned, image_for(player), place);
            field->charm[player][place] = charm(&turned, place);
        }
    }
}

struct board field_board(const struct field *field, enum player player)
{
    return (struct board){field->free.in[image_for(opponent(player))], field->view[player].columns,
                          field->view[opponent(player)].columns};
}

static void toggle(struct field *field, unsigned cell)
{
    for (unsigned image = 0; image < IMAGE_COUNT; image++)
        field->free.in[image] ^= field->cells[cell].in[image];
}

void field_toggle_cells(struct field *field, cellset cells)
{
    for (; cells; cells &= cells - 1)
        toggle(field, cells_first(cells));
}

void field_toggle_domino(struct field *field, enum player mover, unsigned place)
{
    toggle(field, field->cell_of[mover][place]);
    toggle(field, field->cell_of[mover][place + 1]);
}

void field_key(const struct field *field, enum player mover, uint64_t key[FIELD_KEY_WORDS])
{
    const struct view *view = &field->view[mover];
    cellset least = ~(cellset)0;
    for (unsigned mirror = 0; mirror < MIRRORS; mirror++) {
        cellset free = field->free.in[image_for(mover) + mirror], moves = view_moves(view, free);
        free &= moves | moves << 1 | free << view->columns | free >> view->columns;
        least = free < least ? free : least;
    }
    key[0] = (uint64_t)least;
    key[1] = (uint64_t)(least >> 64);
    key[2] = view->columns;
}

int field_lead(const struct field *field, enum player player, bool starts, int64_t enough)
{
    const cellset *free = &field->free.in[image_for(player)];
    int best = bounds_lead(&field->view[player], free[0], starts);
    for (unsigned mirror = 1; mirror < MIRRORS && best + 1 == enough; mirror++) {
        int lead = bounds_lead(&field->view[player], free[mirror], starts);
        best = lead > best ? lead : best;
    }
    return best;
}

/* Whether the domino on two cells is in one of the sets, which name it by the first of them. */
static bool among(const cellset sets[MIRRORS], const cellset *a, const cellset *b)
{
    for (unsigned mirror = 0; mirror < MIRRORS; mirror++)
        if (sets[mirror] & (a[mirror] < b[mirror] ? a[mirror] : b[mirror]))
            return true;
    return false;
}

size_t field_moves(const struct field *field, enum player mover, int64_t enough,
                   struct prospect moves[BOARD_CELLS_MAX])
{
    const struct view *mine = &field->view[mover], *theirs = &field->view[opponent(mover)];
    unsigned along = image_for(mover), across = image_for(opponent(mover));
    const cellset *free = field->free.in;

    /* Where one image shows no futile move, the others seldom do. */
    cellset futile[MIRRORS] = {bounds_futile(theirs, free[across], enough)};
    for (unsigned mirror = 1; mirror < MIRRORS && futile[0]; mirror++)
        futile[mirror] = bounds_futile(theirs, free[across + mirror], enough);

    size_t count = 0;
    int before = bounds_promise(mine, free[along]) - bounds_promise(theirs, free[across]);
    for (cellset left = view_moves(mine, free[along]); left; left &= left - 1) {
        unsigned place = cells_first(left);
        const cellset *a = field->cells[field->cell_of[mover][place]].in;
        const cellset *b = field->cells[field->cell_of[mover][place + 1]].in;
        if (among(futile, a + across, b + across))
            continue;
        int after = bounds_promise(mine, free[along] ^ a[along] ^ b[along]) -
                    bounds_promise(theirs, free[across] ^ a[across] ^ b[across]);
        moves[count++] = (struct prospect){place, after - before + field->charm[mover][place]};
    }
    return count;
}

struct board field_scraps(const struct field *field)
{
    struct board board = field_board(field, ALICE);
    int most = board.rows == 2 || board.columns == 2 ? STRIP_SCRAP_CELLS : SCRAP_CELLS;
    cellset scraps = 0;
    for (cellset cells; (cells = board_take_cells(&board));)
        if (cells_count(cells) <= most)
            scraps |= cells;
    board.free = scraps;
    return board;
}
