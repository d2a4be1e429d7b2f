/* The final world, in each format. */
#ifndef BLOCKS_PRINT_H
#define BLOCKS_PRINT_H

#include "blocks/ignored.h"
#include "blocks/stacks.h"
#include "scanner/printer.h"

void blocks_print_judge(struct printer *printer, const struct stacks *stacks);
void blocks_print_hdu(struct printer *printer, const struct stacks *stacks);
void blocks_print_json(struct printer *printer, const struct stacks *stacks,
                       const struct ignored *ignored);
void blocks_explain(struct printer *printer, const struct stacks *stacks,
                    const struct ignored *ignored);

/* "2: 2 0", and a line end. */
void blocks_print_place(struct printer *printer, uint32_t place, struct stack stack);

/* "move 1 onto 2" */
void blocks_print_command(struct printer *printer, const struct command *command);
const char *blocks_why_ignored(const struct command *command);

#endif
