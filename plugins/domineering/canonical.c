/* Brings a game to its simplest form: a number if it is one, and otherwise its options without the
 * dominated and the reversible ones. For the reduced form (Grossman and Siegel), the same steps are
 * taken with comparisons that overlook infinitesimals. */
#include "domineering/value.h"

#define UNBOUNDED (INT64_MAX / 2)

/* Whether the player likes `a` at least as well as `b`. */
static bool as_good(struct values *values, enum player player, struct value a, struct value b,
                    enum accuracy accuracy)
{
    int64_t slack = accuracy == VALUE_REDUCED;
    return player == ALICE ? value_at_most(values, b, value_shifted(a, slack))
                           : value_at_most(values, a, value_shifted(b, slack));
}

/* Adds an option to the `count` undominated ones in `kept`, and returns how many there are now. */
static size_t contend(struct values *values, enum player player, struct value *kept, size_t count,
                      struct value option, enum accuracy accuracy)
{
    for (size_t i = 0; i < count; i++)
        if (as_good(values, player, kept[i], option, accuracy))
            return count;
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        if (!as_good(values, player, option, kept[i], accuracy))
            kept[left++] = kept[i];
    kept[left] = option;
    return left + 1;
}

static void drop_dominated(struct values *values, struct draft *draft, enum accuracy accuracy)
{
    struct value *offers = values->offers.items;
    const size_t edge[3] = {draft->edge[ALICE], draft->edge[BOB], values->offers.count};
    size_t top = edge[ALICE];
    for (enum player player = ALICE; player <= BOB; player++) {
        size_t count = 0;
        for (size_t i = edge[player]; i < edge[player + 1]; i++)
            count = contend(values, player, offers + top, count, offers[i], accuracy);
        draft->edge[player] = top;
        top += count;
    }
    values->offers.count = top;
}

/* The best stop that the player's options lead to. */
static int64_t best_stop(const struct values *values, struct draft draft, enum player player)
{
    struct value *options;
    int64_t best = player == ALICE ? -UNBOUNDED : UNBOUNDED;
    for (size_t i = draft_options(values, draft, player, &options); i-- > 0;) {
        int64_t stop = value_stop(values, options[i], opponent(player));
        if (player == ALICE ? stop > best : stop < best)
            best = stop;
    }
    return best;
}

/* Whether the player has an option as good as this number. */
static bool reaches(struct values *values, struct draft draft, enum player player, int64_t number)
{
    struct value *options;
    for (size_t i = draft_options(values, draft, player, &options); i-- > 0;)
        if (as_good(values, player, options[i], value_number(number), VALUE_EXACT))
            return true;
    return false;
}

/* The simplest number from `low` to `high`, inclusive. */
static int64_t simplest(struct budget *budget, int64_t low, int64_t high)
{
    if (high < 0)
        return -simplest(budget, -high, -low);
    if (low <= 0)
        return 0;
    for (int64_t step = VALUE_ONE; step >= VALUE_FINEST; step /= 2) {
        int64_t number = (low + step - 1) & -step;
        if (number <= high)
            return number;
    }
    budget_halt(budget, HALT_PRECISION);
    return 0;
}

/* Offers an option of `game`, or what it reverses to. Where that is an option of a number, it is
 * dominated, since the game is no number; so it does no harm that numbers list none. */
static void offer_bypassed(struct values *values, struct value game, enum player player,
                           struct value option, enum accuracy accuracy)
{
    for (uint32_t i = 0; i < value_options(values, option, opponent(player)); i++) {
        struct value reply = value_option(values, option, opponent(player), i);
        if (budget_halted(values->budget) || !as_good(values, player, game, reply, accuracy))
            continue;
        for (uint32_t j = 0; j < value_options(values, reply, player); j++)
            offer_bypassed(values, game, player, value_option(values, reply, player, j), accuracy);
        return;
    }
    draft_offer(values, option);
}

static struct value bypass_reversible(struct values *values, struct value game,
                                      enum accuracy accuracy)
{
    struct value form = {.form = game.form}, result;
    struct question question = {TOPIC_CANONICAL, (uint16_t)accuracy, .first = game.form};
    if (!values_recall(values, question, &result)) {
        struct draft draft;
        for (enum player player = ALICE; player <= BOB; player++) {
            draft_turn(values, &draft, player);
            for (uint32_t i = 0; i < value_options(values, form, player); i++)
                offer_bypassed(values, form, player, value_option(values, form, player, i),
                               accuracy);
        }
        drop_dominated(values, &draft, accuracy);
        const int64_t stops[2] = {0, value_stop(values, form, BOB)};
        result = values_keep(values, question, draft_store(values, draft, stops));
    }
    return value_shifted(result, game.shift);
}

struct value draft_value(struct values *values, struct draft draft, enum accuracy accuracy)
{
    drop_dominated(values, &draft, accuracy);
    const int64_t stops[2] = {best_stop(values, draft, ALICE), best_stop(values, draft, BOB)};

    /* The game is a number if one lies beyond the reach of both players. */
    int64_t low = stops[ALICE], high = stops[BOB];
    if (low <= high && accuracy == VALUE_EXACT) {
        low += reaches(values, draft, ALICE, low);
        high -= reaches(values, draft, BOB, high);
    }
    if (low > high)
        return bypass_reversible(values, draft_store(values, draft, stops), accuracy);
    values->offers.count = draft.edge[ALICE];
    return value_number(simplest(values->budget, low, high));
}
