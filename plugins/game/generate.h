/* Writes valid jobs that aim at what solutions get wrong: heaps near a tie, which the order of play
 * decides. */
#ifndef GAME_GENERATE_H
#define GAME_GENERATE_H

#include "scanner/chooser.h"
#include "scanner/printer.h"

/* The descriptor's generate(). The size is the number of cases. */
enum spoold_status game_generate(uint64_t seed, uint64_t size, struct spoold_output *output);

/* One line, with counts up to `count_max`, which is at least 100. */
void game_write_case(struct printer *printer, const struct chooser *chooser, uint64_t count_max,
                     char separator);

#endif
