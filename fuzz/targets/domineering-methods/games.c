#include "targets/domineering-methods/games.h"

#include "domineering/report.h"
#include "domineering/thermograph.h"
#include "domineering/value.h"
#include "harness/promise.h"
#include "targets/domineering/facts.h"

/* The fewer the numbers, the more often two options differ only deep down. */
static void write_game(struct buffer *text, struct random *random, int depth, uint32_t numbers)
{
    static const char *const leaves[] = {"0", "-1", "1", "1/2", "-3/4", "2", "-3"};
    if (depth == 0 || random_below(random, 4) == 0) {
        buffer_add_text(text, leaves[random_below(random, numbers)]);
        if (random_below(random, 2))
            buffer_format(text, "*%u", 1 + random_below(random, 3) * random_below(random, 2));
        return;
    }
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0, count = 1 + random_below(random, 3); i < count; i++) {
            buffer_add_text(text, i > 0 ? "," : side == 0 ? "{" : "|");
            write_game(text, random, depth - 1, numbers);
        }
    }
    buffer_add_text(text, "}");
}

static struct value value_of(struct values *values, const struct tree *tree)
{
    struct draft draft;
    for (enum player player = ALICE; player <= BOB; player++) {
        draft_turn(values, &draft, player);
        for (const struct tree *option = tree->options[player]; option; option = option->sibling)
            draft_offer(values, value_of(values, option));
    }
    return draft_value(values, draft, VALUE_EXACT);
}

/* Promises that the value is written as a canonical game, and returns that. */
static struct tree *written(struct values *values, struct value value)
{
    struct output output;
    PROMISE(output_open(&output, 1 << 20), "there is no room for the result");
    struct solution solution = {.value = value,
                                .temperature = thermograph_temperature(values, value)};
    struct report report;
    report_open(&report, &output.services, FORMAT_JUDGE, true);
    report_case(&report, values, &solution);
    report_close(&report);

    struct result result = {0};
    buffer_add(&result.text, output.arena.data, output.size);
    output_close(&output);
    const char *at = buffer_text(&result.text) + strlen("Case #1: Second, value ");
    struct facts facts = {.value = tree_parse(&at)};
    at += strspn(at, ", temperature");
    facts.temperature = tree_parse(&at);
    facts_check_value(&facts);
    result_is(&result, facts_write(&facts, 1, FORMAT_JUDGE));
    result_free(&result);
    tree_free(facts.temperature);
    return facts.value;
}

bool trial_games(struct trial *trial, int round)
{
    struct budget budget = {.limit = TRIAL_MEMORY, .effort = EFFORT_UNLIMITED};
    struct values values = {.budget = &budget, .ignored_hash_bits = round % 2 ? UINT64_MAX : 0};
    SCOPED_BUFFER(text);
    write_game(&text, &trial->random, 1 + round % 3, 1 + (uint32_t)round % 7);
    const char *at = buffer_text(&text);
    struct tree *game = tree_parse(&at);
    struct value value = value_of(&values, game), negative = value_negative(&values, value);
    struct tree *canonical = written(&values, value);

    bool right = tree_at_most(game, canonical) && tree_at_most(canonical, game) &&
                 value_equal(value_of(&values, canonical), value) &&
                 value_equal(value_negative(&values, negative), value) &&
                 values.offers.count == 0 && !budget_halted(&budget);
    tree_free(game);
    tree_free(canonical);
    values_clear(&values);
    return right;
}
