/* A region in play during a search. It is kept in all eight of its images, so that each player has
 * her own view of it, and the mirror images of that view, without any turning over. */
#ifndef DOMINEERING_FIELD_H
#define DOMINEERING_FIELD_H

#include "domineering/bounds.h"

#include <stddef.h>

#define FIELD_KEY_WORDS 3

/* Cells in every image. Images 0 to 3 are Bob's view and its mirrors, and 4 to 7 are Alice's. */
struct images {
    cellset in[IMAGE_COUNT];
};

/* A cell is numbered as in the region, and a place as in a player's view. */
struct field {
    struct images free;
    struct view view[2];
    struct images cells[BOARD_CELLS_MAX];
    uint8_t cell_of[2][BOARD_CELLS_MAX]; /* For each place. */
    int8_t charm[2][BOARD_CELLS_MAX];    /* Of a domino that starts at each place. */
};

struct prospect {
    unsigned place;
    int promise; /* How much the move improves the mover's, less the opponent's. */
};

/* The board has at least two rows and two columns. */
void field_lay_out(struct field *field, const struct board *board);

/* The region as it is now, turned so that the player is Alice. */
struct board field_board(const struct field *field, enum player player);

/* These take cells, or free them again. */
void field_toggle_cells(struct field *field, cellset cells);
void field_toggle_domino(struct field *field, enum player mover, unsigned place);

/* Mirror images get one key, and so do positions that differ only in lone cells. */
void field_key(const struct field *field, enum player mover, uint64_t key[FIELD_KEY_WORDS]);

/* A lead that the player is sure of. It tries harder when that is just short of `enough`. */
int field_lead(const struct field *field, enum player player, bool starts, int64_t enough);

/* Lists the moves and returns their number. It omits some that leave the opponent a lead of
 * `enough`. */
size_t field_moves(const struct field *field, enum player mover, int64_t enough,
                   struct prospect moves[BOARD_CELLS_MAX]);

/* The region's board, with only the small pieces that play has cut off left free. */
struct board field_scraps(const struct field *field);

#endif
