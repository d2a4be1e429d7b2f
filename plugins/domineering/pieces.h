/* The workings of board_take_cells() and board_take_piece(), for a board whose cells fit the
 * unsigned type `word`. Define that first. */
#ifndef DOMINEERING_PIECES_H
#define DOMINEERING_PIECES_H

#include "domineering/board.h"

#define WORD_BITS (8 * sizeof(word))

/* In two steps, because a row may be as wide as the word. */
static inline word row_up(unsigned columns, word cells)
{
    return cells >> 1 >> (columns - 1);
}

static inline word row_down(unsigned columns, word cells)
{
    return cells << 1 << (columns - 1);
}

static inline word inner_cells(unsigned columns)
{
    word last_column = (word)1 << (columns - 1);
    for (unsigned done = columns; done < WORD_BITS; done *= 2)
        last_column |= last_column << done;
    return ~last_column;
}

/* The cells of the first piece, or none. The addition carries them to the right ends of their runs.
 */
static inline word first_piece(unsigned columns, word free)
{
    word across = free & free >> 1 & inner_cells(columns), down = free & row_up(columns, free);
    word cells = (across | down) & -(across | down);
    for (word before = 0; cells != before;) {
        before = cells;
        cells |= (((cells & across) + across) ^ across) | (cells >> 1 & across);
        cells |= row_down(columns, cells & down) | (row_up(columns, cells) & down);
    }
    return cells;
}

static inline void crop(unsigned columns, word cells, struct piece *piece)
{
    unsigned top = cells_first(cells) / columns, rows = 0;
    cells >>= top * columns;

    word shadow = 0, free = 0;
    for (word below = cells; below; below = row_up(columns, below), rows++)
        shadow |= below;
    shadow &= row_down(columns, 1) - 1;
    unsigned left = cells_first(shadow);
    unsigned width = (unsigned)cells_count(shadow); /* Connected cells cast one shadow. */

    for (unsigned row = 0; row < rows; row++, cells = row_up(columns, cells))
        free |= (cells & shadow) >> left << (row * width);
    *piece = (struct piece){{free, rows, width}, top, left};
}

/* Gives the cells of the first piece as they lie, and unless `piece` is NULL, cropped too. */
static inline word find_piece(unsigned columns, word free, struct piece *piece)
{
    word cells = first_piece(columns, free);
    if (cells && piece)
        crop(columns, cells, piece);
    return cells;
}

#endif
