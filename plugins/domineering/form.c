#include "domineering/form.h"

void values_clear(struct values *values)
{
    array_release(&values->forms, values->budget);
    array_release(&values->options, values->budget);
    array_release(&values->offers, values->budget);
    memo_release(&values->memo, values->budget);
}

size_t values_size(const struct values *values)
{
    return values->forms.bytes + values->options.bytes + memo_size(&values->memo);
}

bool values_recall(const struct values *values, struct question question, struct value *value)
{
    struct fact fact;
    if (!memo_recall(&values->memo, question, &fact))
        return false;
    *value = (struct value){fact.number, fact.index};
    return true;
}

struct value values_keep(struct values *values, struct question question, struct value value)
{
    memo_keep(&values->memo, values->budget, question, (struct fact){value.shift, value.form});
    return value;
}

static void push(struct values *values, struct array *array, struct value value)
{
    struct value *slot = array_push(array, values->budget, sizeof *slot);
    if (slot)
        *slot = value;
}

void draft_offer(struct values *values, struct value option)
{
    push(values, &values->offers, option);
}

size_t draft_options(const struct values *values, struct draft draft, enum player player,
                     struct value **options)
{
    size_t count = (player == ALICE ? draft.edge[BOB] : values->offers.count) - draft.edge[player];
    *options = count ? (struct value *)values->offers.items + draft.edge[player] : NULL;
    return count;
}

/* Simpler values first. The order depends on nothing but the two values, so a value is written the
 * same way whatever was computed before it. */
static bool precedes(const struct values *values, struct value a, struct value b)
{
    struct form x = value_form(values, a), y = value_form(values, b);
    if (x.height != y.height)
        return x.height < y.height;
    if (a.shift != b.shift)
        return a.shift > b.shift;
    for (enum player player = ALICE; player <= BOB; player++)
        if (x.count[player] != y.count[player])
            return x.count[player] < y.count[player];

    const struct value *options = values->options.items;
    for (uint32_t i = 0; i < x.count[ALICE] + x.count[BOB]; i++)
        if (!value_equal(options[x.first + i], options[y.first + i]))
            return precedes(values, options[x.first + i], options[y.first + i]);
    return false;
}

/* Moves the options by `number`, and puts them in order. */
static void normalise(const struct values *values, struct value *options, size_t count,
                      int64_t number)
{
    for (size_t i = 0; i < count; i++) {
        struct value option = value_shifted(options[i], number);
        size_t place = i;
        for (; place > 0 && precedes(values, option, options[place - 1]); place--)
            options[place] = options[place - 1];
        options[place] = option;
    }
}

static bool stored_as(const struct values *values, struct value value, struct form form,
                      const struct value *options)
{
    struct form stored = value_form(values, value);
    const struct value *all = values->options.items;
    bool same = stored.count[ALICE] == form.count[ALICE] && stored.count[BOB] == form.count[BOB];
    for (uint32_t i = 0; same && i < form.count[ALICE] + form.count[BOB]; i++)
        same = value_equal(all[stored.first + i], options[i]);
    return same;
}

static struct value append(struct values *values, struct form form, const struct value *options)
{
    uint32_t total = form.count[ALICE] + form.count[BOB];
    bool nimber = form.count[ALICE] == form.count[BOB];
    form.first = (uint32_t)values->options.count;
    for (uint32_t i = 0; i < total; i++) {
        struct form option = value_form(values, options[i]);
        if (option.height >= form.height)
            form.height = (uint16_t)(option.height + 1);
        nimber = nimber && options[i].shift == 0 && option.height == option.nimber &&
                 option.nimber == (i < form.count[ALICE] ? i : i - form.count[ALICE]);
        push(values, &values->options, options[i]);
    }
    form.nimber = nimber ? form.height : 0;

    if (form.height > FORM_HEIGHT_MAX)
        budget_halt(values->budget, HALT_DEPTH);
    if (values->options.count > UINT32_MAX)
        budget_halt(values->budget, HALT_MEMORY);
    struct form *slot = array_push(&values->forms, values->budget, sizeof *slot);
    if (!slot)
        return value_number(0);
    *slot = form;
    return (struct value){.form = (uint32_t)values->forms.count};
}

/* Forms whose hashes collide are told apart by the question's second word. */
static struct value intern(struct values *values, struct form form, const struct value *options)
{
    struct question question = {TOPIC_FORM, .first = form.count[ALICE]};
    for (uint32_t i = 0; i < form.count[ALICE] + form.count[BOB]; i++)
        question.first =
            hash_step(hash_step(question.first, (uint64_t)options[i].shift), options[i].form);
    question.first &= ~values->ignored_hash_bits;

    for (struct value value; values_recall(values, question, &value); question.second++)
        if (stored_as(values, value, form, options))
            return value;
    return values_keep(values, question, append(values, form, options));
}

struct value draft_store(struct values *values, struct draft draft, const int64_t stops[2])
{
    struct form form = {.right_stop = stops[BOB] - stops[ALICE]};
    struct value *options[2];
    for (enum player player = ALICE; player <= BOB; player++) {
        form.count[player] = (uint32_t)draft_options(values, draft, player, &options[player]);
        normalise(values, options[player], form.count[player], -stops[ALICE]);
    }
    values->offers.count = draft.edge[ALICE];
    if (budget_halted(values->budget) || !options[ALICE])
        return value_number(0);
    return value_shifted(intern(values, form, options[ALICE]), stops[ALICE]);
}
