/* Prints a job's solutions, one case after another, in one of the three formats. */
#ifndef DOMINEERING_REPORT_H
#define DOMINEERING_REPORT_H

#include "domineering/solver.h"
#include "scanner/format.h"
#include "scanner/printer.h"

struct report {
    struct printer printer;
    enum format format;
    bool with_value;
    uint64_t cases;
};

void report_open(struct report *report, struct spoold_output *output, enum format format,
                 bool with_value);

/* True if the next case is only counted, and so need not be solved. */
bool report_skips_case(struct report *report);
void report_case(struct report *report, const struct values *values,
                 const struct solution *solution);
void report_close(struct report *report);

#endif
