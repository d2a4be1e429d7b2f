/* The solver `strategy` (UVa 174): programs play a trading game, each against every other. */
#include "strategy.h"

#include "generate.h"
#include "report.h"
#include "rounds.h"
#include "scanner/strict.h"

#include <stdlib.h>

enum {
    OPTION_FORMAT,
    OPTION_ROUNDS,
    OPTION_REWARD,
    OPTION_PUNISHMENT,
    OPTION_TEMPTATION,
    OPTION_SUCKER,
    OPTION_MATCH,
    OPTION_STRICT,
    OPTION_COUNT
};

#define INTEGER_OPTION(name_, default_, min_, max_, help_)                                     \
    {                                                                                          \
        .name = (name_), .help = (help_), .type = SPOOLD_INTEGER, .default_value = (default_), \
        .min = (min_), .max = (max_)                                                           \
    }
#define PAYOFF_OPTION(name, default_, help) \
    INTEGER_OPTION(name, default_, -PAYOFF_MAX, PAYOFF_MAX, help)

static const struct spoold_option options[OPTION_COUNT + 1] = {
    [OPTION_FORMAT] = FORMAT_OPTION("|csv|html"),
    [OPTION_ROUNDS] = INTEGER_OPTION("rounds", "10", 1, ROUNDS_MAX, "How long a match lasts"),
    [OPTION_REWARD] = PAYOFF_OPTION("reward", "1", "What each gets when both trade"),
    [OPTION_PUNISHMENT] = PAYOFF_OPTION("punishment", "-1", "What each gets when both cheat"),
    [OPTION_TEMPTATION] = PAYOFF_OPTION("temptation", "2", "What a cheat gets against a trader"),
    [OPTION_SUCKER] = PAYOFF_OPTION("sucker", "-2", "What a trader gets against a cheat"),
    [OPTION_MATCH] = {.name = "match",
                      .help = "Show the match A,B round by round; each is a name or a number",
                      .type = SPOOLD_TEXT,
                      .default_value = ""},
    [OPTION_STRICT] = STRICT_OPTION,
};

static struct rules read_rules(const struct spoold_value *values)
{
    return (struct rules){
        .rounds = (uint32_t)values[OPTION_ROUNDS].number,
        .payoff[TRADE][TRADE] = (int32_t)values[OPTION_REWARD].number,
        .payoff[CHEAT][CHEAT] = (int32_t)values[OPTION_PUNISHMENT].number,
        .payoff[CHEAT][TRADE] = (int32_t)values[OPTION_TEMPTATION].number,
        .payoff[TRADE][CHEAT] = (int32_t)values[OPTION_SUCKER].number,
    };
}

static void print_totals(const struct field *field, struct printer *printer)
{
    for (uint32_t i = 0; i < field->count; i++) {
        printer_signed(printer, field_total(field, i), 3);
        printer_char(printer, '\n');
    }
}

/* False if memory ran out. */
static bool print_result(const struct rules *rules, const struct field *field, int64_t format,
                         struct printer *printer)
{
    static report_fn *const reports[] = {[FORMAT_EXPLAIN] = report_explain,
                                         [FORMAT_JSON] = report_json,
                                         [FORMAT_CSV] = report_csv,
                                         [FORMAT_HTML] = report_html};
    if (format == FORMAT_JUDGE) {
        print_totals(field, printer);
        return true;
    }
    struct standing *standings = standings_make(field);
    if (!standings)
        return false;
    struct report report = {.rules = rules, .field = field, .standings = standings};
    reports[format](&report, printer);
    free(standings);
    return true;
}

static enum spoold_status answer(struct field *field, const struct spoold_value *values,
                                 tournament_fn *play)
{
    struct rules rules = read_rules(values);
    int64_t format = values[OPTION_FORMAT].number;
    if (values[OPTION_MATCH].text[0])
        return rounds_show(field, &rules, values[OPTION_MATCH].text, format);

    struct printer printer;
    printer_open(&printer, field->text.output);
    bool done = play(&rules, field->behaviours, field->behaviour_count) &&
                print_result(&rules, field, format, &printer);
    printer_close(&printer);
    return done ? SPOOLD_OK : SPOOLD_NO_MEMORY;
}

enum spoold_status strategy_solve(const struct spoold_input *input, struct spoold_output *output,
                                  tournament_fn *play)
{
    if (input->options[OPTION_STRICT].number && !strategy_check_strict(input, output))
        return SPOOLD_ERROR;
    struct field field;
    enum spoold_status status = field_read(&field, input, output);
    if (status == SPOOLD_OK)
        status = answer(&field, input->options, play);
    field_free(&field);
    return status;
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    return strategy_solve(input, output, tournament_play);
}

SPOOLD_PLUGIN(.name = "strategy", .version = "1.1",
              .summary = "Plays a tournament between programs that trade or cheat (UVa 174)",
              .process = process, .probe = strategy_probe, .options = options,
              .complete = strategy_complete, .generate = strategy_generate, .reusable = true);
