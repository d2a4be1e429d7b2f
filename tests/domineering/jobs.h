/* Random boards, in the solver's terms, the reference's and the user's. */
#ifndef DOMINEERING_JOBS_H
#define DOMINEERING_JOBS_H

#include "base/buffer.h"
#include "domineering/position.h"
#include "domineering/reference.h"
#include "support/random.h"

/* A board of any shape up to 128 cells, whose free cells mostly touch. */
struct board job_board(struct random *random, int free_cells);

/* A path from corner to corner, with a few cells beside it. The board's cells just fit one word or
 * two, or just fail to fit one. It is one piece, with few enough shapes to be appraised. */
struct board job_path(struct random *random);

struct reference_board job_reference(const struct board *board);

/* Appends the boards as a line of a job. */
void job_add_position(struct buffer *job, const struct board *boards, int count);

/* Read a position, or a board, written as in a job. */
struct position job_position(const char *text);
struct board job_parse(const char *text);

#endif
