/* Writes valid jobs that aim at what solutions get wrong: AND mixed with OR, nested IFs, NULL, and
 * line ends in odd places. */
#ifndef STRATEGY_GENERATE_H
#define STRATEGY_GENERATE_H

#include "scanner/chooser.h"
#include "scanner/printer.h"

/* The descriptor's generate(). The size is the number of programs. */
enum spoold_status strategy_generate(uint64_t seed, uint64_t size, struct spoold_output *output);

/* One program, of at most `length_max` characters, which is at least 6, and a line end. */
void strategy_write_program(struct printer *printer, const struct chooser *chooser,
                            unsigned length_max);

#endif
