/* Each player sees the position as her own: the boards turned so that her dominoes lie along the
 * rows, and the rest as a value in which she is Alice. Keys are made from that view, so they name
 * no player, and a square board's second search finds the first one's results. */
#include "domineering/search.h"

#include "domineering/bounds.h"
#include "domineering/value.h"

#define MIRRORS IMAGE_TRANSPOSE
#define KEY_WORDS_REST 2
#define KEY_WORDS_FIELD 3
#define IN_REST UINT32_MAX

/* A region in play. Images 0 to 3 are Bob's view and its mirrors, and 4 to 7 are Alice's. */
struct field {
    cellset free[IMAGE_COUNT];
    struct view view[2];
    struct lead lead[2];                            /* As of the latest survey. */
    uint8_t image_of[IMAGE_COUNT][BOARD_CELLS_MAX]; /* From a cell of the region. */
    uint8_t cell_of[2][BOARD_CELLS_MAX];            /* From a cell of a player's view. */
};

struct candidate {
    uint32_t field; /* Or IN_REST. */
    uint32_t place; /* A cell of the mover's view, or the number of an option. */
    int64_t promise;
};

struct search {
    struct searcher *searcher;
    struct values *values;
    struct field *fields;
    uint32_t field_count;
    uint64_t *key;
    struct array candidates; /* A stack, with a stretch for each position on the current line. */
    unsigned depth;
};

/* The position at hand, for the mover. */
struct turn {
    enum player mover;
    struct value rest;
    struct lead mine, theirs; /* Summed over the fields, all of them taken as moving second. */
};

static unsigned image_for(enum player player)
{
    return player == ALICE ? IMAGE_TRANSPOSE : 0;
}

static void lay_out(struct field *field, const struct board *board)
{
    for (unsigned image = 0; image < IMAGE_COUNT; image++) {
        field->free[image] = board_image(board, image).free;
        for (unsigned cell = 0; cell < board->rows * board->columns; cell++)
            field->image_of[image][cell] = (uint8_t)board_image_cell(board, image, cell);
    }
    for (enum player player = ALICE; player <= BOB; player++) {
        struct board turned = board_image(board, image_for(player));
        field->view[player] = (struct view){board_inner(&turned), turned.columns};
        for (unsigned cell = 0; cell < board->rows * board->columns; cell++)
            field->cell_of[player][field->image_of[image_for(player)][cell]] = (uint8_t)cell;
    }
}

/* The domino at `place` of the mover's view, as it lies in an image. */
static cellset domino(const struct field *field, enum player mover, unsigned place, unsigned image)
{
    const uint8_t *cells = &field->cell_of[mover][place];
    return cells_only(field->image_of[image][cells[0]]) |
           cells_only(field->image_of[image][cells[1]]);
}

/* Lays a domino, or takes it back. */
static void toggle(struct field *field, enum player mover, unsigned place)
{
    for (unsigned image = 0; image < IMAGE_COUNT; image++)
        field->free[image] ^= domino(field, mover, place, image);
}

static cellset moves_in(const struct view *view, cellset free)
{
    return free & free >> 1 & view->inner;
}

/* Mirror images get one key, and so do positions that differ only in lone cells. */
static const uint64_t *make_key(const struct search *search, enum player mover, struct value rest)
{
    uint64_t *word = search->key;
    *word++ = (uint64_t)rest.shift;
    *word++ = rest.form;
    for (uint32_t i = 0; i < search->field_count; i++) {
        const struct view *view = &search->fields[i].view[mover];
        cellset least = ~(cellset)0;
        for (unsigned mirror = 0; mirror < MIRRORS; mirror++) {
            cellset free = search->fields[i].free[image_for(mover) + mirror];
            cellset moves = moves_in(view, free);
            free &= moves | moves << 1 | free << view->columns | free >> view->columns;
            least = free < least ? free : least;
        }
        *word++ = (uint64_t)least;
        *word++ = (uint64_t)(least >> 64);
        *word++ = view->columns;
    }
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

static struct turn survey(struct search *search, enum player mover, struct value rest)
{
    struct turn turn = {.mover = mover, .rest = rest};
    for (uint32_t i = 0; i < search->field_count; i++) {
        struct field *field = &search->fields[i];
        for (enum player player = ALICE; player <= BOB; player++) {
            struct lead *sum = player == mover ? &turn.mine : &turn.theirs;
            field->lead[player] = bounds_lead(&field->view[player], field->free[image_for(player)]);
            sum->second += field->lead[player].second;
        }
    }
    return turn;
}

static void propose(struct search *search, struct candidate candidate)
{
    struct candidate *slot = array_push(&search->candidates, search->values->budget, sizeof *slot);
    if (slot)
        *slot = candidate;
}

/* Proposes the moves in one field that the bounds leave open. True, with the move, if one of them
 * wins outright. `mine` and `theirs` are the players' leads in everything else. */
static bool weigh_field(struct search *search, enum player mover, uint32_t index, int64_t mine,
                        int64_t theirs, struct candidate *winner)
{
    const struct field *field = &search->fields[index];
    enum player other = opponent(mover);
    cellset free = field->free[image_for(mover)], across = field->free[image_for(other)];
    int before = field->lead[mover].promise - field->lead[other].promise;

    for (cellset moves = moves_in(&field->view[mover], free); moves; moves &= moves - 1) {
        unsigned place = cells_first(moves);
        search->searcher->glimpses++;
        struct lead reply = bounds_lead(&field->view[other],
                                        across ^ domino(field, mover, place, image_for(other)));
        if (reply.first + theirs >= 0)
            continue;
        struct lead lead = bounds_lead(&field->view[mover], free ^ (cellset)3 << place);
        *winner = (struct candidate){index, place, lead.promise - reply.promise - before};
        if (lead.second + mine >= 0)
            return true;
        propose(search, *winner);
    }
    return false;
}

static bool weigh_rest(struct search *search, const struct turn *turn, struct candidate *winner)
{
    struct values *values = search->values;
    for (uint32_t i = 0; i < rest_options(values, turn->rest); i++) {
        struct value option = rest_option(values, turn->rest, i);
        *winner = (struct candidate){
            IN_REST, i, rest_promise(values, option) - rest_promise(values, turn->rest)};
        if (turn->mine.second + assured(values, option) >= 0)
            return true;
        propose(search, *winner);
    }
    return false;
}

static bool weigh_moves(struct search *search, const struct turn *turn, struct candidate *winner)
{
    struct values *values = search->values;
    int64_t mine = turn->mine.second + assured(values, turn->rest);
    int64_t theirs = turn->theirs.second + assured(values, value_negative(values, turn->rest));
    if (theirs >= 0)
        return false;
    for (uint32_t i = 0; i < search->field_count; i++) {
        const struct lead *lead = search->fields[i].lead;
        if (weigh_field(search, turn->mover, i, mine - lead[turn->mover].second,
                        theirs - lead[opponent(turn->mover)].second, winner))
            return true;
    }
    return weigh_rest(search, turn, winner);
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

static bool move_wins(struct search *search, const struct turn *turn, struct candidate move)
{
    struct values *values = search->values;
    enum player other = opponent(turn->mover);
    if (move.field == IN_REST)
        return !mover_wins(search, other,
                           value_negative(values, rest_option(values, turn->rest, move.place)));

    toggle(&search->fields[move.field], turn->mover, move.place);
    bool won = !mover_wins(search, other, value_negative(values, turn->rest));
    toggle(&search->fields[move.field], turn->mover, move.place);
    return won;
}

static bool find_winner(struct search *search, enum player mover, struct value rest,
                        struct candidate *winner)
{
    struct budget *budget = search->values->budget;
    size_t base = search->candidates.count;
    uint64_t glimpses = search->searcher->glimpses;
    struct turn turn = survey(search, mover, rest);
    bool won = weigh_moves(search, &turn, winner);
    budget_spend(budget, (int64_t)(search->searcher->glimpses - glimpses + search->field_count));

    if (++search->depth > FORM_HEIGHT_MAX)
        budget_halt(budget, HALT_DEPTH);
    while (!won && search->candidates.count > base && !budget_halted(budget)) {
        *winner = take_best(&search->candidates, base);
        won = move_wins(search, &turn, *winner);
    }
    search->depth--;
    search->candidates.count = base;
    return won;
}

static bool mover_wins(struct search *search, enum player mover, struct value rest)
{
    struct searcher *searcher = search->searcher;
    uint64_t nodes = searcher->nodes++;
    bool won;
    if (!table_recall(&searcher->table, make_key(search, mover, rest), &won)) {
        struct candidate winner;
        won = find_winner(search, mover, rest, &winner);
        table_keep(&searcher->table, search->values->budget, make_key(search, mover, rest), won,
                   searcher->nodes - nodes);
    }
    return won;
}

static bool search_root(struct search *search, struct regions regions, struct value rest,
                        struct finding *finding)
{
    for (size_t i = 0; i < regions.count; i++)
        lay_out(&search->fields[i], &regions.at[i].piece.board);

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
    size_t width = KEY_WORDS_REST + KEY_WORDS_FIELD * regions.count;
    struct search search = {searcher, values, .field_count = (uint32_t)regions.count};
    search.fields = budget_demand(budget, regions.count * sizeof *search.fields);
    search.key = budget_demand(budget, width * sizeof *search.key);
    table_prepare(&searcher->table, budget, width);

    bool won = !budget_halted(budget) && search_root(&search, regions, rest, finding);

    array_release(&search.candidates, budget);
    budget_release(budget, search.key, width * sizeof *search.key);
    budget_release(budget, search.fields, regions.count * sizeof *search.fields);
    return won;
}
