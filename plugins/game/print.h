/* The answers, in each format. They are printed as the cases are read, so a job of any length needs
 * no memory; the host throws them away if a later case is at fault. */
#ifndef GAME_PRINT_H
#define GAME_PRINT_H

#include "game/heap.h"
#include "scanner/format.h"
#include "scanner/printer.h"

struct game_report {
    struct printer printer;
    enum format format;
    uint64_t cases, won_by_alice;
    struct decimal_counter counter; /* For "Case #". */
};

void game_report_open(struct game_report *report, struct spoold_output *output, enum format format);
void game_report_add(struct game_report *report, const struct heap *heaps, size_t count);
void game_report_close(struct game_report *report);

#endif
