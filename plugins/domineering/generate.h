/* Writes valid jobs: sums of small boards with holes, which are quick to solve. */
#ifndef DOMINEERING_GENERATE_H
#define DOMINEERING_GENERATE_H

#include "scanner/chooser.h"
#include "scanner/printer.h"

/* The descriptor's generate(). The size is the number of positions. */
enum spoold_status domineering_generate(uint64_t seed, uint64_t size, struct spoold_output *output);

/* One line, with at most `free_max` free cells on boards of at most `side_max` rows and columns. */
void domineering_write_position(struct printer *printer, const struct chooser *chooser,
                                unsigned free_max, unsigned side_max);

#endif
