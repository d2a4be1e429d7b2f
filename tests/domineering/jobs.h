/* Random boards, in the solver's terms, the reference's and the user's. */
#ifndef DOMINEERING_JOBS_H
#define DOMINEERING_JOBS_H

#include "base/buffer.h"
#include "domineering/board.h"
#include "domineering/reference.h"
#include "support/random.h"

/* A board of any shape up to 128 cells, whose free cells mostly touch. */
struct board job_board(struct random *random, int free_cells);

struct reference_board job_reference(const struct board *board);

/* Appends the boards as a line of a job. */
void job_add_position(struct buffer *job, const struct board *boards, int count);

/* Reads a board written as in a job. */
struct board job_parse(const char *text);

#endif
