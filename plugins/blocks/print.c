#include "blocks/print.h"

#include <inttypes.h>

/* Prints `first` before the lowest block, and `between` before each of the others. */
static inline void print_stack(struct printer *printer, const struct world *world, uint32_t place,
                               const char *first, const char *between)
{
    uint32_t block = world_bottom(world, place);
    if (block == NO_BLOCK)
        return;
    printer_text(printer, first);
    printer_number(printer, block);
    while ((block = world_above(world, block)) != NO_BLOCK) {
        printer_text(printer, between);
        printer_number(printer, block);
    }
}

void blocks_print_place(struct printer *printer, const struct world *world, uint32_t place)
{
    printer_number(printer, place);
    printer_char(printer, ':');
    print_stack(printer, world, place, " ", " ");
    printer_char(printer, '\n');
}

void blocks_print_judge(struct printer *printer, const struct world *world)
{
    for (uint32_t place = 0, size = world_size(world); place < size; place++)
        blocks_print_place(printer, world, place);
}

void blocks_print_hdu(struct printer *printer, const struct world *world)
{
    for (uint32_t place = 0, size = world_size(world); place < size; place++) {
        printer_signed(printer, place, 2);
        printer_text(printer, ": ");
        print_stack(printer, world, place, " ", " ");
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

void blocks_print_json(struct printer *printer, const struct world *world,
                       const struct ignored *ignored)
{
    uint32_t size = world_size(world);
    printer_format(printer, "{\"blocks\": %" PRIu32 ", \"commands\": %zu, \"stacks\": [", size,
                   ignored->commands);
    for (uint32_t place = 0; place < size; place++) {
        printer_text(printer, place > 0 ? ",\n  [" : "\n  [");
        print_stack(printer, world, place, "", ", ");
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
