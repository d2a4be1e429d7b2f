/* The search for a piece, on a board whose cells fit one machine word. */
#ifndef DOMINEERING_BOARD_NARROW_H
#define DOMINEERING_BOARD_NARROW_H

#include "domineering/board.h"

/* See find_piece() in pieces.h. There are at most 64 columns. */
uint64_t narrow_piece(unsigned columns, uint64_t free, struct piece *piece);

#endif
