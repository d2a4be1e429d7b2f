#include "game/game.h"

#include "game/generate.h"
#include "game/print.h"
#include "game/reader.h"
#include "scanner/strict.h"

enum { OPTION_FORMAT, OPTION_STRICT };

static const struct spoold_option options[] = {
    [OPTION_FORMAT] = FORMAT_OPTION(""), [OPTION_STRICT] = STRICT_OPTION, {0}};

enum spoold_status game_solve(const struct spoold_input *input, struct spoold_output *output,
                              enum path path)
{
    if (input->options[OPTION_STRICT].number && !game_check_strict(input, output))
        return SPOOLD_ERROR;
    struct game_reader reader;
    if (!game_reader_open(&reader, input, output, path))
        return SPOOLD_ERROR;

    struct game_report report;
    game_report_open(&report, output, (enum format)input->options[OPTION_FORMAT].number);
    while (!reader.finished && !printer_failed(&report.printer)) {
        if (!game_reader_next(&reader))
            return SPOOLD_ERROR;
        game_report_add(&report, reader.heaps, reader.count);
    }
    game_report_close(&report);
    return SPOOLD_OK;
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    return game_solve(input, output, PATH_FAST);
}

SPOOLD_PLUGIN(.name = "game", .version = "1.1",
              .summary = "Finds who wins Domineering on a heap of four-cell boards (HDU 4023)",
              .process = process, .probe = game_probe, .options = options,
              .complete = game_complete, .generate = game_generate, .reusable = true);
