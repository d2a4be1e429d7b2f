/* Domineering on any board, or sum of boards: the winner, winning moves and the value. */
#include "domineering/generate.h"
#include "domineering/reader.h"
#include "domineering/report.h"

enum { OPTION_FORMAT, OPTION_VALUE };

static const struct spoold_option options[] = {
    [OPTION_FORMAT] = FORMAT_OPTION(""),
    [OPTION_VALUE] = {.name = "value",
                      .help = "Add each position's canonical value and temperature",
                      .type = SPOOLD_BOOLEAN,
                      .default_value = "no"},
    {0}};

static enum spoold_status conclude(struct spoold_output *output, enum halt halt, size_t offset)
{
    switch (halt) {
    case HALT_NONE:
        return SPOOLD_OK;
    case HALT_MEMORY:
        return SPOOLD_NO_MEMORY;
    case HALT_PRECISION:
        return spoold_error(output, offset, "this position needs fractions finer than 1/2^32");
    default:
        return spoold_error(output, offset, "this position needs a line of more than %d moves",
                            FORM_HEIGHT_MAX);
    }
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    /* A mistake in the last line should not have to wait for a hard search in the first. */
    struct scanner scanner;
    if (domineering_check(input, output) != SPOOLD_OK || !scanner_open(&scanner, input, output))
        return SPOOLD_ERROR;

    enum format format = (enum format)input->options[OPTION_FORMAT].number;
    struct request request = {.moves = format != FORMAT_JUDGE,
                              .value = input->options[OPTION_VALUE].number};
    struct solver solver;
    struct report report;
    solver_open(&solver, input->memory_limit);
    report_open(&report, output, format, request.value);

    struct position position;
    enum halt halt = HALT_NONE;
    position.offset = 0;
    while (halt == HALT_NONE && !printer_failed(&report.printer) &&
           reader_next(&scanner, &position) == READ_POSITION) {
        if (report_skips_case(&report))
            continue;
        struct solution solution;
        halt = solver_solve(&solver, &position, request, &solution);
        if (halt == HALT_NONE)
            report_case(&report, &solver.values, &solution);
    }

    report_close(&report);
    solver_close(&solver);
    return conclude(output, halt, position.offset);
}

static bool complete(const char *data, size_t size)
{
    return scanner_tail_has_end_mark(data, size, "end");
}

SPOOLD_PLUGIN(.name = "domineering", .version = "1.1",
              .summary = "Solves Domineering on any board or sum of boards", .process = process,
              .probe = domineering_probe, .options = options, .complete = complete,
              .generate = domineering_generate, .reusable = true);
