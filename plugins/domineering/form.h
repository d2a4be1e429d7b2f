/* How the values of games are stored.
 *
 * A value is a number plus a form: two lists of values, the options of Alice and of Bob, moved so
 * that the left stop is 0. Games that differ by a number thus share a form, and all the work done
 * on it. Each form is stored once, so canonical values are equal only if their fields are.
 */
#ifndef DOMINEERING_FORM_H
#define DOMINEERING_FORM_H

#include "domineering/board.h"
#include "domineering/memo.h"

/* Numbers are fixed-point. The bits below VALUE_FINEST are kept for "a little more than". */
#define VALUE_ONE ((int64_t)1 << 40)
#define VALUE_FINEST ((int64_t)1 << 8)

/* Sums and comparisons recurse as deep as their operands are high. */
#define FORM_HEIGHT_MAX 4000

struct value {
    int64_t shift; /* The left stop. */
    uint32_t form; /* 0 for a number, which lists no options. */
};

struct form {
    int64_t right_stop;
    uint32_t first, count[2]; /* Alice's options, then Bob's, lie in values.options. */
    uint16_t height;
    uint16_t nimber; /* n if the form is *n, else 0. */
};

/* Holds a job's values. It starts as all zeros but for the budget. */
struct values {
    struct budget *budget;
    struct array forms, options;
    struct array offers; /* A stack of the options of the games being built. */
    struct memo memo;
    uint64_t ignored_hash_bits; /* None, but in a test that makes forms collide. */
};

/* Forgets every value, and leaves the store ready for use. */
void values_clear(struct values *values);

/* How many bytes the store takes. */
size_t values_size(const struct values *values);

static inline struct value value_number(int64_t number)
{
    return (struct value){.shift = number};
}

static inline bool value_is_number(struct value value)
{
    return value.form == 0;
}

static inline bool value_equal(struct value a, struct value b)
{
    return a.shift == b.shift && a.form == b.form;
}

static inline struct value value_shifted(struct value value, int64_t number)
{
    return (struct value){value.shift + number, value.form};
}

static inline struct form value_form(const struct values *values, struct value value)
{
    const struct form *forms = values->forms.items;
    return value_is_number(value) ? (struct form){0} : forms[value.form - 1];
}

/* The number that play reaches when this player starts. */
static inline int64_t value_stop(const struct values *values, struct value value,
                                 enum player player)
{
    return value.shift + (player == ALICE ? 0 : value_form(values, value).right_stop);
}

static inline uint32_t value_options(const struct values *values, struct value value,
                                     enum player player)
{
    struct form form = value_form(values, value);
    return form.count[player];
}

static inline struct value value_option(const struct values *values, struct value value,
                                        enum player player, uint32_t i)
{
    const struct value *options = values->options.items;
    struct form form = value_form(values, value);
    return value_shifted(options[form.first + (player == BOB ? form.count[ALICE] : 0) + i],
                         value.shift);
}

/* A game being built: Alice's options lie on the stack from edge[0] to edge[1], and Bob's from
 * there to the top. Other games may be built in between, as each leaves the stack as it found it.
 */
struct draft {
    size_t edge[2];
};

/* Call it for Alice and offer her options, then for Bob and offer his. */
static inline void draft_turn(const struct values *values, struct draft *draft, enum player player)
{
    draft->edge[player] = values->offers.count;
}

void draft_offer(struct values *values, struct value option);

/* The player's options. They stay in place until the next offer. */
size_t draft_options(const struct values *values, struct draft draft, enum player player,
                     struct value **options);

/* Takes the draft off the stack and stores it just as it is. It must not equal a number. */
struct value draft_store(struct values *values, struct draft draft, const int64_t stops[2]);

/* The memo, for answers that are values. */
bool values_recall(const struct values *values, struct question question, struct value *value);
struct value values_keep(struct values *values, struct question question, struct value value);

#endif
