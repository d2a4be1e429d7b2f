#include "domineering/heap.h"

#include "domineering/appraise.h"
#include "domineering/thermograph.h"

#include <stdlib.h>

/* One of a sum's terms. A form and its negative are of one family. */
struct term {
    struct value value;
    int64_t temperature;
    uint32_t family;
};

static int compare_terms(const void *left, const void *right)
{
    const struct term *a = left, *b = right;
    if (a->temperature != b->temperature)
        return a->temperature < b->temperature ? -1 : 1;
    if (a->family != b->family)
        return a->family < b->family ? -1 : 1;
    return (a->value.form > b->value.form) - (a->value.form < b->value.form);
}

static struct term term_of(struct values *values, struct value value)
{
    uint32_t negative = value_negative(values, value).form;
    return (struct term){value, thermograph_temperature(values, value),
                         negative < value.form ? negative : value.form};
}

/* Pairs the first term with the last, so that opposites cancel before they can pile up. */
static struct value sum_family(struct values *values, const struct term *terms, size_t count,
                               enum accuracy accuracy)
{
    struct value total = count % 2 ? terms[count / 2].value : value_number(0);
    for (size_t i = 0; i < count / 2; i++) {
        struct value pair = value_sum(values, terms[i].value, terms[count - 1 - i].value, accuracy);
        total = value_sum(values, total, pair, accuracy);
    }
    return total;
}

struct value heap_total(struct values *values, struct regions heap, enum accuracy accuracy)
{
    struct value total = value_number(0);
    size_t size = heap.count * sizeof(struct term);
    struct term *terms = size ? budget_demand(values->budget, size) : NULL;
    if (!terms)
        return total;
    for (size_t i = 0; i < heap.count; i++) {
        struct value value = heap.at[i].value;
        terms[i] = term_of(values, accuracy == VALUE_EXACT ? value : value_reduced(values, value));
    }
    qsort(terms, heap.count, sizeof *terms, compare_terms);

    for (size_t start = 0, end = 0; start < heap.count; start = end) {
        while (end < heap.count && terms[end].family == terms[start].family)
            end++;
        struct value family = sum_family(values, terms + start, end - start, accuracy);
        total = value_sum(values, total, family, accuracy);
    }
    budget_release(values->budget, terms, size);
    return total;
}

/* A test of a move, which changes one region's value from `before` to `after`. */
struct test {
    bool (*passes)(struct values *values, const struct test *test, struct value before,
                   struct value after);
    struct value spare; /* How much Alice can afford to lose. */
    int64_t tax;
};

static bool affordable(struct values *values, const struct test *test, struct value before,
                       struct value after)
{
    struct value loss = value_sum(values, before, value_negative(values, after), VALUE_EXACT);
    return value_at_most(values, loss, test->spare);
}

/* Under a tax, a sum's right stop is at least the sum of its terms'. Without the tax it is at most
 * one tax less, as Bob makes at most one move more than Alice. */
static bool affordable_taxed(struct values *values, const struct test *test, struct value before,
                             struct value after)
{
    int64_t loss = thermograph_wall(values, before, BOB, test->tax) -
                   thermograph_wall(values, after, BOB, test->tax);
    return loss + test->tax < test->spare.shift;
}

static bool find_move(struct values *values, struct regions heap, struct test test,
                      struct move *move)
{
    for (const struct region *region = heap.at; region < heap.at + heap.count; region++) {
        const struct board *board = &region->piece.board;
        for (cellset moves = board_moves(board, ALICE); moves; moves &= moves - 1) {
            unsigned cell = cells_first(moves);
            struct value after = appraise_board(values, board_after(board, ALICE, cell));
            if (test.passes(values, &test, region->value, after)) {
                *move = region_move(region, cell);
                return true;
            }
        }
    }
    return false;
}

bool heap_move_to(struct values *values, struct regions heap, struct value total, struct value goal,
                  struct move *move)
{
    struct value spare = value_sum(values, total, value_negative(values, goal), VALUE_EXACT);
    return find_move(values, heap, (struct test){affordable, .spare = spare}, move);
}

bool heap_wins(struct values *values, struct regions heap, struct move *move)
{
    if (heap.count == 0)
        return false;

    /* The left stop lies between the mean and the mean plus the highest temperature. */
    int64_t hottest = 0, mean = 0;
    for (size_t i = 0; i < heap.count; i++) {
        int64_t temperature = thermograph_temperature(values, heap.at[i].value);
        hottest = temperature > hottest ? temperature : hottest;
        mean += thermograph_wall(values, heap.at[i].value, BOB, hottest);
    }
    if (mean + hottest < 0)
        return false;
    struct test taxed = {affordable_taxed, value_number(mean), hottest};
    if (mean > 0 && (!move || find_move(values, heap, taxed, move)))
        return true;

    /* Staying a little above 0 makes up for whatever infinitesimal was left out. */
    struct value zero = value_number(0), total = heap_total(values, heap, VALUE_REDUCED);
    if (total.shift < 0)
        return false;
    if (total.shift > 0 && (!move || heap_move_to(values, heap, total, value_number(1), move)))
        return true;

    total = heap_total(values, heap, VALUE_EXACT);
    return move ? heap_move_to(values, heap, total, zero, move)
                : !value_at_most(values, total, zero);
}
