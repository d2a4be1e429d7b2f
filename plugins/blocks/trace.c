#include "blocks/trace.h"

#include "blocks/print.h"
#include "scanner/position.h"

#include <stdlib.h>

struct trace {
    struct printer printer;
    struct world *world;
    struct position position;
    uint64_t steps;
    uint32_t *changed; /* The places that the present command changes. */
    size_t count;
};

/* An uncovered block's own place is empty, so none is noted twice. */
static void note_homes(struct trace *trace, uint32_t covered)
{
    while ((covered = world_above(trace->world, covered)) != NO_BLOCK)
        trace->changed[trace->count++] = covered;
}

static void note_changes(struct trace *trace, const struct command *command)
{
    uint32_t from = world_place(trace->world, command->a),
             to = world_place(trace->world, command->b);
    trace->count = 0;
    if (from == to)
        return;
    trace->changed[trace->count++] = from;
    trace->changed[trace->count++] = to;
    if (command->move)
        note_homes(trace, command->a);
    if (command->onto)
        note_homes(trace, command->b);
}

static int compare_places(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void take_step(struct trace *trace, struct command *command)
{
    struct printer *printer = &trace->printer;
    note_changes(trace, command);
    world_run(trace->world, command, 1);
    position_advance(&trace->position, command->source);

    printer_labelled(printer, "Step ", ++trace->steps);
    printer_labelled(printer, ", line ", trace->position.line);
    printer_text(printer, ": ");
    blocks_print_command(printer, command);
    printer_char(printer, '\n');
    if (command->ignored) {
        printer_text(printer, "  ignored: ");
        printer_text(printer, blocks_why_ignored(command));
        printer_char(printer, '\n');
    }
    qsort(trace->changed, trace->count, sizeof *trace->changed, compare_places);
    for (size_t i = 0; i < trace->count; i++) {
        printer_text(printer, "  ");
        uint32_t place = trace->changed[i];
        blocks_print_place(printer, place, world_stack(trace->world, place));
    }
}

enum spoold_status blocks_trace(struct blocks_reader *reader, struct world *world)
{
    struct trace trace = {.world = world,
                          .position = position_start(reader->scanner.start),
                          .changed = malloc(world_size(world) * sizeof *trace.changed)};
    if (!trace.changed)
        return SPOOLD_NO_MEMORY;

    /* The work is in proportion to what is printed, so max_output bounds it. */
    printer_open(&trace.printer, reader->scanner.output);
    while (!reader->finished && !printer_failed(&trace.printer) && blocks_reader_next(reader))
        for (size_t i = 0; i < reader->count && !printer_failed(&trace.printer); i++)
            take_step(&trace, &reader->commands[i]);
    free(trace.changed);
    if (!reader->finished)
        return SPOOLD_ERROR;

    printer_text(&trace.printer, "Result\n");
    blocks_print_judge(&trace.printer, world_stacks(world));
    printer_close(&trace.printer);
    return SPOOLD_OK;
}
