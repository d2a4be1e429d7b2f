/* The canonical value of a board: the sum of its pieces, each shape worked out once in a job. */
#ifndef DOMINEERING_APPRAISE_H
#define DOMINEERING_APPRAISE_H

#include "domineering/form.h"

struct value appraise_board(struct values *values, struct board board);

/* The same for the board of a piece. */
struct value appraise_piece(struct values *values, const struct board *piece);

#endif
