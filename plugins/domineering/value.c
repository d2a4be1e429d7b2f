#include "domineering/value.h"

static uint64_t pair_of_forms(struct value a, struct value b)
{
    return (uint64_t)a.form << 32 | b.form;
}

/* Whether Bob, moving first, wins b - a. He never needs to move in a number. */
static bool refutable(struct values *values, struct value a, struct value b)
{
    for (uint32_t i = 0; i < value_options(values, a, ALICE); i++)
        if (value_at_most(values, b, value_option(values, a, ALICE, i)))
            return true;
    for (uint32_t i = 0; i < value_options(values, b, BOB); i++)
        if (value_at_most(values, value_option(values, b, BOB, i), a))
            return true;
    return false;
}

bool value_at_most(struct values *values, struct value a, struct value b)
{
    int64_t right_stop = value_stop(values, b, BOB);
    if (a.shift > b.shift || value_stop(values, a, BOB) > right_stop)
        return false;
    if (a.form == b.form || a.shift < right_stop || budget_halted(values->budget))
        return true;

    struct question question = {TOPIC_AT_MOST, 0, pair_of_forms(a, b),
                                (uint64_t)(b.shift - a.shift)};
    struct fact fact;
    if (!memo_recall(&values->memo, question, &fact)) {
        fact = (struct fact){.number = !refutable(values, a, b)};
        memo_keep(&values->memo, values->budget, question, fact);
    }
    return fact.number;
}

struct value value_negative(struct values *values, struct value value)
{
    if (value_is_number(value) || budget_halted(values->budget))
        return value_number(-value.shift);

    struct value form = {.form = value.form}, result;
    struct question question = {TOPIC_NEGATIVE, .first = value.form};
    if (!values_recall(values, question, &result)) {
        struct draft draft;
        for (enum player player = ALICE; player <= BOB; player++) {
            draft_turn(values, &draft, player);
            for (uint32_t i = 0; i < value_options(values, form, opponent(player)); i++)
                draft_offer(values, value_negative(
                                        values, value_option(values, form, opponent(player), i)));
        }
        const int64_t stops[2] = {-value_stop(values, form, BOB), 0};
        result = values_keep(values, question, draft_store(values, draft, stops));
    }
    return value_shifted(result, -value.shift);
}

struct value value_reduced(struct values *values, struct value value)
{
    if (value_stop(values, value, BOB) == value.shift || budget_halted(values->budget))
        return value_number(value.shift);

    struct value form = {.form = value.form}, result;
    struct question question = {TOPIC_REDUCED, .first = value.form};
    if (!values_recall(values, question, &result)) {
        struct draft draft;
        for (enum player player = ALICE; player <= BOB; player++) {
            draft_turn(values, &draft, player);
            for (uint32_t i = 0; i < value_options(values, form, player); i++)
                draft_offer(values, value_reduced(values, value_option(values, form, player, i)));
        }
        result = values_keep(values, question, draft_value(values, draft, VALUE_REDUCED));
    }
    return value_shifted(result, value.shift);
}

/* Offers what the player's moves in `moved` leave of moved + other. */
static void offer_sums(struct values *values, enum player player, struct value moved,
                       struct value other, enum accuracy accuracy)
{
    for (uint32_t i = 0; i < value_options(values, moved, player); i++)
        draft_offer(values,
                    value_sum(values, value_option(values, moved, player, i), other, accuracy));
}

struct value value_sum(struct values *values, struct value a, struct value b,
                       enum accuracy accuracy)
{
    struct value x = {.form = a.form < b.form ? a.form : b.form};
    struct value y = {.form = a.form < b.form ? b.form : a.form}, result = y;
    struct question question = {TOPIC_SUM, (uint16_t)accuracy, .first = pair_of_forms(x, y)};
    if (!value_is_number(x) && !budget_halted(values->budget) &&
        !values_recall(values, question, &result)) {
        struct draft draft;
        for (enum player player = ALICE; player <= BOB; player++) {
            draft_turn(values, &draft, player);
            offer_sums(values, player, x, y, accuracy);
            offer_sums(values, player, y, x, accuracy);
        }
        result = values_keep(values, question, draft_value(values, draft, accuracy));
    }
    return value_shifted(result, a.shift + b.shift);
}
