/* Reads positions, a line each, up to the end mark. Nothing here solves or allocates. */
#ifndef DOMINEERING_READER_H
#define DOMINEERING_READER_H

#include "domineering/position.h"
#include "scanner/scanner.h"

enum reading { READ_POSITION, READ_END, READ_ERROR /* It has been reported. */ };

enum reading reader_next(struct scanner *scanner, struct position *position);

/* Reads a whole input, and reports its first error. It writes no result. */
enum spoold_status domineering_check(const struct spoold_input *input,
                                     struct spoold_output *output);

/* Takes the `x` between a board's rows and columns, with any blanks before and after it. */
bool reader_take_times(struct scanner *scanner);

int domineering_probe(const char *data, size_t size);

#endif
