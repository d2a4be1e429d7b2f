#include "blocks/blocks.h"

#include "blocks/generate.h"
#include "blocks/print.h"
#include "blocks/reader.h"
#include "blocks/trace.h"
#include "blocks/world.h"
#include "scanner/strict.h"

enum { OPTION_FORMAT, OPTION_STRICT };
enum { FORMAT_HDU = FORMAT_OWN, FORMAT_TRACE };

static const struct spoold_option options[] = {
    [OPTION_FORMAT] = FORMAT_OPTION("|hdu|trace"), [OPTION_STRICT] = STRICT_OPTION, {0}};

/* `ignored` is NULL for a format that does not tell of them. */
static void run_text(struct scanner *scanner, struct world *world, struct ignored *ignored)
{
    if (!ignored)
        world_run_text(world, scanner);
    else if (ignored->listed == EXPLAIN_LIST_MAX) /* From here on they are only counted. */
        ignored_count(ignored, world_run_text(world, scanner));
}

static bool run(struct blocks_reader *reader, struct world *world, struct ignored *ignored)
{
    while (blocks_reader_next(reader)) {
        world_run(world, reader->commands, reader->count);
        if (ignored)
            ignored_collect(ignored, reader->commands, reader->count);
        if (reader->finished)
            return true;
        run_text(&reader->scanner, world, ignored);
    }
    return false;
}

static void print(struct spoold_output *output, int64_t format, const struct stacks *stacks,
                  const struct ignored *ignored)
{
    struct printer printer;
    printer_open(&printer, output);
    if (format == FORMAT_JUDGE)
        blocks_print_judge(&printer, stacks);
    else if (format == FORMAT_HDU)
        blocks_print_hdu(&printer, stacks);
    else if (format == FORMAT_JSON)
        blocks_print_json(&printer, stacks, ignored);
    else
        blocks_explain(&printer, stacks, ignored);
    printer_close(&printer);
}

static enum spoold_status solve(struct blocks_reader *reader, struct world *world, int64_t format)
{
    bool tells = format == FORMAT_EXPLAIN || format == FORMAT_JSON;
    struct ignored ignored;
    ignored_start(&ignored, reader->scanner.start);
    if (!run(reader, world, tells ? &ignored : NULL))
        return SPOOLD_ERROR;
    print(reader->scanner.output, format, world_stacks(world), &ignored);
    return SPOOLD_OK;
}

enum spoold_status blocks_solve(const struct spoold_input *input, struct spoold_output *output,
                                enum path path)
{
    if (input->options[OPTION_STRICT].number && !blocks_check_strict(input, output))
        return SPOOLD_ERROR;
    struct blocks_reader reader;
    if (!blocks_reader_open(&reader, input, output, path))
        return SPOOLD_ERROR;
    struct world *world = world_new(reader.blocks, path);
    if (!world)
        return SPOOLD_NO_MEMORY;

    int64_t format = input->options[OPTION_FORMAT].number;
    enum spoold_status status =
        format == FORMAT_TRACE ? blocks_trace(&reader, world) : solve(&reader, world, format);
    world_free(world);
    return status;
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    return blocks_solve(input, output, PATH_FAST);
}

static bool complete(const char *data, size_t size)
{
    return scanner_tail_has_end_mark(data, size, "quit");
}

SPOOLD_PLUGIN(.name = "blocks", .version = "1.1",
              .summary = "Stacks blocks as a robot arm is told to (UVa 101, HDU 1612)",
              .process = process, .probe = blocks_probe, .options = options, .complete = complete,
              .generate = blocks_generate, .reusable = true);
