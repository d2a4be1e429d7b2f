#include "domineering/thermograph.h"

/* The stop when the player has to move. The form is no number. */
static int64_t scaffold(struct values *values, struct value form, enum player player, int64_t tax)
{
    struct question question = {TOPIC_SCAFFOLD, (uint16_t)player, form.form, (uint64_t)tax};
    struct value known;
    if (values_recall(values, question, &known))
        return known.shift;

    int64_t sign = player == ALICE ? 1 : -1, best = 0;
    for (uint32_t i = 0; i < value_options(values, form, player); i++) {
        struct value option = value_option(values, form, player, i);
        int64_t gain = sign * thermograph_wall(values, option, opponent(player), tax) - tax;
        if (i == 0 || gain > best)
            best = gain;
    }
    return values_keep(values, question, value_number(sign * best)).shift;
}

static bool worth_moving(struct values *values, struct value form, int64_t tax)
{
    return !budget_halted(values->budget) &&
           scaffold(values, form, ALICE, tax) > scaffold(values, form, BOB, tax);
}

/* The scaffolds draw together as the tax rises, and meet at a dyadic fraction. Bisection lands on
 * it after about as many steps as it has bits. */
static int64_t meeting_point(struct values *values, struct value form)
{
    if (!worth_moving(values, form, 0))
        return 0;
    int64_t low = 0, high = VALUE_ONE;
    while (worth_moving(values, form, high))
        high *= 2;
    while (!worth_moving(values, form, high - 1) && !budget_halted(values->budget)) {
        int64_t middle = (low + high) / 2;
        if (worth_moving(values, form, middle))
            low = middle;
        else
            high = middle;
    }
    if (high % VALUE_FINEST != 0)
        budget_halt(values->budget, HALT_PRECISION);
    return high;
}

int64_t thermograph_temperature(struct values *values, struct value value)
{
    if (value_is_number(value)) {
        int64_t bits = value.shift | VALUE_ONE;
        return -(bits & -bits);
    }
    struct question question = {TOPIC_TEMPERATURE, .first = value.form};
    struct value known;
    if (!values_recall(values, question, &known)) {
        known = value_number(meeting_point(values, (struct value){.form = value.form}));
        values_keep(values, question, known);
    }
    return known.shift;
}

int64_t thermograph_wall(struct values *values, struct value value, enum player player, int64_t tax)
{
    if (value_is_number(value) || budget_halted(values->budget))
        return value.shift;
    int64_t temperature = thermograph_temperature(values, value);
    return value.shift + scaffold(values, (struct value){.form = value.form}, player,
                                  tax < temperature ? tax : temperature);
}
