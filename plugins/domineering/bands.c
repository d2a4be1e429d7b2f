#include "domineering/bands.h"

#include "domineering/appraise.h"
#include "domineering/thermograph.h"
#include "domineering/value.h"

#define FIRST_CELLS 12 /* The most free cells that a band may have, before any growth. */
#define THIN_CELLS 6   /* A band of two rows may have this many more, as it has few shapes. */
#define WORD_CELLS 64  /* A band's cells, free or taken, fit one word. */
#define ROWS_MAX (BOARD_CELLS_MAX / 2)

/* The search earns credit as it goes, and work on the bands' values spends it. All are tuned. */
#define CREDIT_PER_EFFORT 4  /* What a unit of the budget's effort costs. */
#define OVERDRAFT 64000      /* The credit that may be spent before it is earned. */
#define GROWTH_CREDIT 6400   /* Bands grow once this much lies unspent, */
#define GROWTH_SHARE 5       /* and one part in this many of all that was earned. */
#define ATTEMPT_EFFORT 2     /* Added for an attempt that ends, */
#define FAILURE_EFFORT 16    /* and for one that is broken off. */
#define BYTES_PER_EFFORT 128 /* About the most that a unit of effort adds to the values. */

#define FIRST_CAPACITY 64
#define UNIT (VALUE_ONE >> 12) /* Coarse enough for the largest position to fit an estimate. */

/* In UNITs, rounded against Alice. Play ends at the mean or above if she starts, and otherwise at
 * most the temperature below it. */
struct estimate {
    int32_t mean, temperature;
};

/* An entry of the cache. It holds the value by its fields, which saves their padding. */
struct band {
    uint64_t free;
    uint32_t columns, form;
    int64_t shift;
    struct estimate estimate;
};

static struct estimate estimate_of(struct values *values, struct value value)
{
    int64_t temperature = value_is_number(value) ? 0 : thermograph_temperature(values, value);
    int64_t mean = thermograph_wall(values, value, BOB, temperature);
    return (struct estimate){(int32_t)((mean & -UNIT) / UNIT),
                             (int32_t)((temperature + UNIT - 1) / UNIT)};
}

/* Means add up, and no sum is hotter than its hottest term. */
static struct estimate estimate_sum(struct estimate a, struct estimate b)
{
    return (struct estimate){a.mean + b.mean,
                             a.temperature > b.temperature ? a.temperature : b.temperature};
}

/* Work on values that the search can do without. It gets an allowance of effort of its own, which
 * also keeps the values within about an eighth of the memory. */
struct attempt {
    int64_t allowance, effort_before;
};

static bool attempt_start(struct attempt *attempt, const struct bands *bands, struct values *values)
{
    struct budget *budget = values->budget;
    int64_t affordable = (bands->credit + OVERDRAFT) / CREDIT_PER_EFFORT;
    if (affordable <= 0 || budget_halted(budget))
        return false;
    size_t size = values_size(values), most = budget->limit / 8;
    int64_t room = size < most ? (int64_t)((most - size) / BYTES_PER_EFFORT) : 0;
    *attempt = (struct attempt){affordable < room ? affordable : room, budget->effort};
    return budget_allow(budget, attempt->allowance);
}

/* False if the attempt was broken off, which leaves its results meaningless. */
static bool attempt_finish(struct attempt attempt, struct bands *bands, struct budget *budget)
{
    bool finished = !budget_halted(budget);
    int64_t spent =
        attempt.allowance - budget->effort + (finished ? ATTEMPT_EFFORT : FAILURE_EFFORT);
    bands->credit -= spent * CREDIT_PER_EFFORT;
    budget_allow(budget, attempt.effort_before);
    budget_spend(budget, spent);
    return finished;
}

static struct band *slot_of(const struct bands *bands, uint64_t free, unsigned columns)
{
    return &bands->cache[hash_step(columns, free) & (bands->capacity - 1)];
}

static void try_to_grow_cache(struct bands *bands, struct budget *budget)
{
    struct band *old = bands->cache;
    size_t count = bands->capacity, capacity = count ? 2 * count : FIRST_CAPACITY;
    size_t size = capacity * sizeof *old;
    struct band *cache = size <= budget->limit / 16 ? budget_request(budget, size) : NULL;
    bands->misses = 0;
    if (!cache)
        return;
    bands->cache = cache;
    bands->capacity = capacity;
    for (size_t i = 0; i < count; i++)
        if (old[i].columns)
            *slot_of(bands, old[i].free, old[i].columns) = old[i];
    budget_release(budget, old, count * sizeof *old);
}

/* NULL if the band is unknown, and its value costs too much. The entry lasts until the next call.
 */
static const struct band *look_up(struct bands *bands, struct values *values, uint64_t free,
                                  unsigned columns)
{
    struct band *slot = slot_of(bands, free, columns);
    bands->earned++;
    bands->credit++;
    if (slot->free == free && slot->columns == columns)
        return slot;

    struct attempt attempt;
    if (!attempt_start(&attempt, bands, values))
        return NULL;
    struct board board = {free, WORD_CELLS / columns, columns};
    struct value value = appraise_board(values, board);
    struct estimate estimate = estimate_of(values, value);
    if (!attempt_finish(attempt, bands, values->budget))
        return NULL;
    *slot = (struct band){free, columns, value.form, value.shift, estimate};
    bands->misses++;
    return slot;
}

/* A row of a board, and the best way to cut that row and those above it into bands. */
struct row {
    uint64_t free;
    int cells;
    unsigned height;       /* Of the last band, or 0 if no way is known. */
    struct value value;    /* Of the last band. */
    struct estimate total; /* Of all the bands. */
};

/* Tries each band that ends with this row, and keeps the one that gives the greatest mean. Of
 * equals it keeps the tallest, which binds her least. The rows before it go back to an empty one.
 */
static void choose_band(struct bands *bands, struct values *values, struct row *last,
                        unsigned columns)
{
    uint64_t free = last->free;
    int cells = last->cells, most = FIRST_CELLS + bands->growth;
    for (unsigned height = 1;; height++) {
        const struct band *band = look_up(bands, values, free, columns);
        if (!band)
            return;
        const struct row *above = last - height;
        struct estimate total = estimate_sum(above->total, band->estimate);
        if (height == 1 || total.mean >= last->total.mean) {
            last->height = height;
            last->value = (struct value){band->shift, band->form};
            last->total = total;
        }

        /* Where no domino could cross, a cut costs her nothing. */
        cells += above->cells;
        if (!(above->free & free) || cells > most + (height == 1 ? THIN_CELLS : 0) ||
            (height + 1) * columns > WORD_CELLS)
            return;
        free = free << columns | above->free;
    }
}

/* Adds the board's bands to the terms and to `total`. False if it cannot. */
static bool cut_board(struct bands *bands, struct values *values, const struct board *board,
                      struct estimate *total)
{
    struct row rows[1 + ROWS_MAX], *row = rows;
    *row = (struct row){0};
    uint64_t first_row = (uint64_t)cells_below(board->columns);
    for (cellset below = board->free; below; below >>= board->columns) {
        uint64_t free = (uint64_t)below & first_row;
        *++row = (struct row){.free = free, .cells = cells_count(free)};
        choose_band(bands, values, row, board->columns);
        if (!row->height)
            return false;
    }

    *total = estimate_sum(*total, row->total);
    for (; row > rows; row -= row->height) {
        struct value *term = array_push(&bands->terms, values->budget, sizeof *term);
        if (!term)
            return false;
        *term = row->value;
    }
    return true;
}

/* To compare two halves of a sum costs far less than to add them. */
static bool wins_exactly(struct bands *bands, struct values *values, struct value rest, bool starts)
{
    struct attempt attempt;
    if (!attempt_start(&attempt, bands, values))
        return false;
    const struct value *terms = bands->terms.items;
    struct value halves[2] = {value_number(0), rest};
    for (size_t i = 0; i < bands->terms.count; i++) {
        struct value *half = &halves[2 * i >= bands->terms.count];
        *half = value_sum(values, *half, terms[i], VALUE_EXACT);
    }
    struct value needed = value_negative(values, halves[0]);
    bool won = starts ? !value_at_most(values, halves[1], needed)
                      : value_at_most(values, needed, halves[1]);
    return attempt_finish(attempt, bands, values->budget) && won;
}

/* Gets ready for a new sum. False if there is no cache. */
static bool prepare(struct bands *bands, struct budget *budget)
{
    /* Each step costs more than the last, so the credit must be a share of all that was earned. */
    if (bands->credit > GROWTH_CREDIT + bands->earned / GROWTH_SHARE) {
        bands->growth++;
        bands->credit = 0;
    }
    if (bands->misses >= bands->capacity / 2)
        try_to_grow_cache(bands, budget);
    bands->terms.count = 0;
    return bands->cache != NULL;
}

bool bands_win(struct bands *bands, struct values *values, const struct board *boards, size_t count,
               struct value rest, bool starts)
{
    if (!prepare(bands, values->budget))
        return false;
    struct estimate total = estimate_of(values, rest);
    for (size_t i = 0; i < count; i++)
        if (!cut_board(bands, values, &boards[i], &total))
            return false;

    int32_t least = total.mean - (starts ? 0 : total.temperature);
    if (least > 0)
        return true;
    return least + total.temperature >= 0 && wins_exactly(bands, values, rest, starts);
}

bool bands_mean(struct bands *bands, struct values *values, const struct board *board,
                int64_t *mean)
{
    struct estimate total = {0};
    bool known = prepare(bands, values->budget) && cut_board(bands, values, board, &total);
    *mean = total.mean * UNIT;
    return known;
}

void bands_restart(struct bands *bands)
{
    bands->earned = bands->credit = 0;
    bands->growth = 0;
}

void bands_release(struct bands *bands, struct budget *budget)
{
    budget_release(budget, bands->cache, bands->capacity * sizeof *bands->cache);
    array_release(&bands->terms, budget);
    *bands = (struct bands){0};
}
