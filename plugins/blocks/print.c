#include "blocks/print.h"

#include <inttypes.h>

/* Prints `first` before the lowest block, and `between` before each of the others. */
static inline void print_stack(struct printer *printer, struct stack stack, const char *first,
                               const char *between)
{
    for (uint32_t level = 0; level < stack.height; level++) {
        if (level == 0)
            printer_labelled(printer, first, stack.blocks[level]);
        else
            printer_labelled(printer, between, stack.blocks[level]);
    }
}

void blocks_print_place(struct printer *printer, uint32_t place, struct stack stack)
{
    printer_number(printer, place);
    printer_char(printer, ':');
    print_stack(printer, stack, " ", " ");
    printer_char(printer, '\n');
}

void blocks_print_judge(struct printer *printer, const struct stacks *stacks)
{
    for (uint32_t place = 0; place < stacks->size; place++)
        blocks_print_place(printer, place, stacks_at(stacks, place));
}

void blocks_print_hdu(struct printer *printer, const struct stacks *stacks)
{
    for (uint32_t place = 0; place < stacks->size; place++) {
        printer_signed(printer, place, 2);
        printer_text(printer, ": ");
        print_stack(printer, stacks_at(stacks, place), " ", " ");
        printer_char(printer, '\n');
    }
}

void blocks_print_command(struct printer *printer, const struct command *command)
{
    printer_text(printer, command->move ? "move " : "pile ");
    printer_number(printer, command->a);
    printer_text(printer, command->onto ? " onto " : " over ");
    printer_number(printer, command->b);
}

const char *blocks_why_ignored(const struct command *command)
{
    return command->a == command->b ? "both are the same block" : "both are in the same stack";
}

void blocks_print_json(struct printer *printer, const struct stacks *stacks,
                       const struct ignored *ignored)
{
    uint32_t size = stacks->size;
    printer_format(printer, "{\"blocks\": %" PRIu32 ", \"commands\": %zu, \"stacks\": [", size,
                   ignored->commands);
    for (uint32_t place = 0; place < size; place++) {
        printer_text(printer, place > 0 ? ",\n  [" : "\n  [");
        print_stack(printer, stacks_at(stacks, place), "", ", ");
        printer_char(printer, ']');
    }

    printer_format(printer, "\n], \"ignored_total\": %zu, \"ignored\": [", ignored->total);
    for (size_t i = 0; i < ignored->listed; i++) {
        const struct command *command = &ignored->list[i].command;
        printer_format(printer, "%s\n  {\"line\": %zu, \"command\": \"", i > 0 ? "," : "",
                       ignored->list[i].line);
        blocks_print_command(printer, command);
        printer_format(printer, "\", \"reason\": \"%s\"}",
                       command->a == command->b ? "same_block" : "same_stack");
    }
    printer_text(printer, ignored->listed > 0 ? "\n]}\n" : "]}\n");
}
