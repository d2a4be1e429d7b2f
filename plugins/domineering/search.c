/* Each player sees the position as her own: the boards turned so that her dominoes lie along the
 * rows, and the rest as a value in which she is Alice. Keys are made from that view, so they name
 * no player, and a square board's second search finds the first one's results. */
#include "domineering/search.h"

#include "domineering/appraise.h"
#include "domineering/field.h"
#include "domineering/value.h"

#define REST_KEY_WORDS 2
#define LAY_OUT_EFFORT 64
#define IN_REST UINT32_MAX

struct candidate {
    uint32_t field; /* Or IN_REST. */
    uint32_t place; /* In the mover's view, or the number of an option. */
    int64_t promise;
};

struct search {
    struct searcher *searcher;
    struct values *values;
    struct field *fields;
    struct board *boards; /* Scratch, one for each field. */
    uint32_t field_count;
    uint64_t *key;
    struct array candidates; /* A stack, with a stretch for each position on the current line. */
    unsigned depth;
    struct prospect prospects[BOARD_CELLS_MAX]; /* Scratch, kept off the recursion's frames. */
};

static const uint64_t *make_key(const struct search *search, enum player mover, struct value rest)
{
    uint64_t *word = search->key;
    *word++ = (uint64_t)rest.shift;
    *word++ = rest.form;
    for (uint32_t i = 0; i < search->field_count; i++, word += FIELD_KEY_WORDS)
        field_key(&search->fields[i], mover, word);
    return search->key;
}

/* How many free moves the rest is surely worth: the greatest integer that is at most it. */
static int64_t assured(struct values *values, struct value rest)
{
    int64_t whole = value_stop(values, rest, BOB) & -VALUE_ONE;
    return whole / VALUE_ONE - !value_at_most(values, value_number(whole), rest);
}

static int64_t rest_promise(const struct values *values, struct value rest)
{
    return (rest.shift + value_stop(values, rest, BOB)) / (VALUE_ONE / PROMISE_PER_MOVE);
}

/* A number lists no options, but it has one for Alice unless it is a whole number below 1. */
static uint32_t rest_options(const struct values *values, struct value rest)
{
    if (value_is_number(rest))
        return rest.shift > 0 || rest.shift % VALUE_ONE != 0;
    return value_options(values, rest, ALICE);
}

static struct value rest_option(const struct values *values, struct value rest, uint32_t i)
{
    int64_t bits = rest.shift | VALUE_ONE;
    return value_is_number(rest) ? value_shifted(rest, -(bits & -bits))
                                 : value_option(values, rest, ALICE, i);
}

/* The lead that the player, moving second elsewhere, still needs in the first field. */
static int64_t lead_needed(const struct search *search, enum player player, struct value rest)
{
    int64_t lead = assured(search->values, rest);
    for (uint32_t i = 1; i < search->field_count; i++)
        lead += field_lead(&search->fields[i], player, false, INT64_MAX);
    return -lead;
}

/* By how much the bounds fall short of showing that the player wins. */
static int64_t shortfall(const struct search *search, enum player player, struct value rest,
                         bool starts)
{
    int64_t enough = lead_needed(search, player, rest);
    return enough - field_lead(search->fields, player, starts, enough);
}

static bool bands_prove_win(const struct search *search, enum player player, struct value rest,
                            bool starts)
{
    for (uint32_t i = 0; i < search->field_count; i++)
        search->boards[i] = field_board(&search->fields[i], player);
    return bands_win(&search->searcher->bands, search->values, search->boards, search->field_count,
                     rest, starts);
}

static void propose(struct search *search, struct candidate candidate)
{
    struct candidate *slot = array_push(&search->candidates, search->values->budget, sizeof *slot);
    if (slot)
        *slot = candidate;
}

/* Along a strip two cells wide, nearly all moves promise the same. There the mover's bands are long
 * and close to the truth, so the change in their mean gets three quarters of the say. On wider
 * boards it misleads. A mover who is a whole move behind will have to try every move anyway. */
static void weigh_in_strip(const struct search *search, struct board board, struct value rest,
                           struct prospect *moves, size_t count)
{
    struct bands *bands = &search->searcher->bands;
    int64_t before, after;
    if (board.columns != 2 || !bands_mean(bands, search->values, &board, &before) ||
        before + rest.shift < -VALUE_ONE)
        return;
    for (struct prospect *move = moves; move < moves + count; move++) {
        unsigned row = move->place % board.rows, column = move->place / board.rows;
        struct board next = board_after(&board, ALICE, row * board.columns + column);
        if (!bands_mean(bands, search->values, &next, &after))
            continue;
        int gain = (int)((after - before) * PROMISE_PER_MOVE / VALUE_ONE);
        move->promise = (move->promise + 3 * gain) / 4;
    }
}

static void propose_moves(struct search *search, enum player mover, struct value rest)
{
    struct values *values = search->values;
    int64_t enough = lead_needed(search, opponent(mover), value_negative(values, rest));
    for (uint32_t i = 0; i < search->field_count; i++) {
        struct prospect *moves = search->prospects;
        const struct field *field = &search->fields[i];
        size_t count = field_moves(field, mover, i == 0 ? enough : INT64_MAX, moves);
        weigh_in_strip(search, field_board(field, mover), rest, moves, count);
        for (; count > 0; count--, moves++)
            propose(search, (struct candidate){i, moves->place, moves->promise});
    }
    for (uint32_t i = 0; i < rest_options(values, rest); i++) {
        int64_t gain =
            rest_promise(values, rest_option(values, rest, i)) - rest_promise(values, rest);
        propose(search, (struct candidate){IN_REST, i, gain});
    }
}

/* Takes the most promising candidate above `base` off the stack. */
static struct candidate take_best(struct array *stack, size_t base)
{
    struct candidate *candidates = stack->items;
    size_t best = base;
    for (size_t i = base + 1; i < stack->count; i++)
        if (candidates[i].promise > candidates[best].promise)
            best = i;
    struct candidate taken = candidates[best];
    candidates[best] = candidates[--stack->count];
    return taken;
}

static bool mover_wins(struct search *search, enum player mover, struct value rest);

static bool move_wins(struct search *search, enum player mover, struct value rest,
                      struct candidate move)
{
    struct values *values = search->values;
    search->searcher->nodes++;
    if (move.field == IN_REST)
        return !mover_wins(search, opponent(mover),
                           value_negative(values, rest_option(values, rest, move.place)));

    field_toggle_domino(&search->fields[move.field], mover, move.place);
    bool won = !mover_wins(search, opponent(mover), value_negative(values, rest));
    field_toggle_domino(&search->fields[move.field], mover, move.place);
    return won;
}

static bool find_winner(struct search *search, enum player mover, struct value rest,
                        struct candidate *winner)
{
    struct budget *budget = search->values->budget;
    size_t base = search->candidates.count;
    search->searcher->expanded++;
    propose_moves(search, mover, rest);
    budget_spend(budget, (int64_t)(1 + search->candidates.count - base) * search->field_count);
    if (++search->depth > FORM_HEIGHT_MAX)
        budget_halt(budget, HALT_DEPTH);

    bool won = false;
    while (!won && search->candidates.count > base && !budget_halted(budget)) {
        *winner = take_best(&search->candidates, base);
        won = move_wins(search, mover, rest, *winner);
    }
    search->depth--;
    search->candidates.count = base;
    return won;
}

static bool look_up_or_expand(struct search *search, enum player mover, struct value rest)
{
    struct searcher *searcher = search->searcher;
    uint64_t nodes = searcher->nodes;
    bool won;
    if (!table_recall(&searcher->table, make_key(search, mover, rest), &won)) {
        struct candidate winner;
        won = find_winner(search, mover, rest, &winner);
        table_keep(&searcher->table, search->values->budget, make_key(search, mover, rest), won,
                   1 + searcher->nodes - nodes);
    }
    return won;
}

/* Swaps scraps for their value, which has fewer moves to try and is the same for many shapes. */
static bool wins_without_scraps(struct search *search, enum player mover, struct value rest)
{
    struct values *values = search->values;
    for (struct field *field = search->fields; field < search->fields + search->field_count;
         field++) {
        struct board board = field_scraps(field);
        if (!board.free)
            continue;
        struct value scraps = appraise_board(values, board);
        rest = value_sum(values, rest, mover == ALICE ? scraps : value_negative(values, scraps),
                         VALUE_EXACT);
        field_toggle_cells(field, board.free);
        bool won = mover_wins(search, mover, rest);
        field_toggle_cells(field, board.free);
        return won;
    }
    return look_up_or_expand(search, mover, rest);
}

static bool mover_wins(struct search *search, enum player mover, struct value rest)
{
    int64_t mine = shortfall(search, mover, rest, true);
    if (mine <= 0)
        return true;
    struct value negative = value_negative(search->values, rest);
    int64_t theirs = shortfall(search, opponent(mover), negative, false);
    if (theirs <= 0)
        return false;

    /* Bands cost more, so only a player who came at least as near as the other tries them. */
    if (mine <= theirs && bands_prove_win(search, mover, rest, true))
        return true;
    if (theirs <= mine && bands_prove_win(search, opponent(mover), negative, false))
        return false;
    return wins_without_scraps(search, mover, rest);
}

static bool search_root(struct search *search, struct regions regions, struct value rest,
                        struct finding *finding)
{
    for (size_t i = 0; i < regions.count; i++)
        field_lay_out(&search->fields[i], &regions.at[i].piece.board);

    struct candidate winner;
    search->searcher->nodes++;
    if (!find_winner(search, ALICE, rest, &winner))
        return false;
    finding->in_rest = winner.field == IN_REST;
    if (finding->in_rest)
        finding->goal = rest_option(search->values, rest, winner.place);
    else
        finding->move = region_move(&regions.at[winner.field],
                                    search->fields[winner.field].cell_of[ALICE][winner.place]);
    return true;
}

bool search_wins(struct searcher *searcher, struct values *values, struct regions regions,
                 struct value rest, struct finding *finding)
{
    struct budget *budget = values->budget;
    if (!budget_spend(budget, (int64_t)regions.count * LAY_OUT_EFFORT))
        return false;
    size_t width = REST_KEY_WORDS + FIELD_KEY_WORDS * regions.count;
    struct search search = {searcher, values, .field_count = (uint32_t)regions.count};
    search.fields = budget_demand(budget, regions.count * sizeof *search.fields);
    search.boards = budget_demand(budget, regions.count * sizeof *search.boards);
    search.key = budget_demand(budget, width * sizeof *search.key);
    table_prepare(&searcher->table, budget, width);

    bool won = !budget_halted(budget) && search_root(&search, regions, rest, finding);

    array_release(&search.candidates, budget);
    budget_release(budget, search.key, width * sizeof *search.key);
    budget_release(budget, search.boards, regions.count * sizeof *search.boards);
    budget_release(budget, search.fields, regions.count * sizeof *search.fields);
    return won;
}
