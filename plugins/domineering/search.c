/* Each player sees the position as her own: the boards turned so that her dominoes lie along the
 * rows, and the rest as a value in which she is Alice. Keys are made from that view, so they name
 * no player, and a square board's second search finds the first one's results. */
#include "domineering/search.h"

#include "domineering/appraise.h"
#include "domineering/bounds.h"
#include "domineering/value.h"

#define MIRRORS IMAGE_TRANSPOSE
#define KEY_WORDS_REST 2
#define KEY_WORDS_FIELD 3
#define IN_REST UINT32_MAX
#define SCRAP_CELLS 14 /* A piece of this size leaves its field for the rest. */

/* Cells in every image. Images 0 to 3 are Bob's view and its mirrors, and 4 to 7 are Alice's. */
struct images {
    cellset in[IMAGE_COUNT];
};

/* A region in play. */
struct field {
    struct images free;
    struct view view[2];
    struct images cells[BOARD_CELLS_MAX]; /* Each cell of the region. */
    uint8_t cell_of[2][BOARD_CELLS_MAX];  /* Which cell lies at each place of a player's view. */
    int8_t charm[2][BOARD_CELLS_MAX];     /* Of a domino there. */
};

struct candidate {
    uint32_t field; /* Or IN_REST. */
    uint32_t place; /* In the mover's view, or the number of an option. */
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

static unsigned image_for(enum player player)
{
    return player == ALICE ? IMAGE_TRANSPOSE : 0;
}

static unsigned from_edge(unsigned place, unsigned last)
{
    return place < last - place ? place : last - place;
}

/* Among moves of like promise, try those in the second row from an edge, and near its ends. Always
 * starting from the same places also makes lines transpose. */
static int8_t charm(const struct board *view, unsigned place)
{
    unsigned row = from_edge(place / view->columns, view->rows - 1);
    unsigned column = from_edge(place % view->columns, view->columns - 2);
    return (int8_t)((row == 1 ? PROMISE_PER_MOVE / 2 : 0) - (int)column);
}

static void lay_out(struct field *field, const struct board *board)
{
    for (unsigned image = 0; image < IMAGE_COUNT; image++) {
        field->free.in[image] = board_image(board, image).free;
        for (cellset cells = board->free; cells; cells &= cells - 1)
            field->cells[cells_first(cells)].in[image] =
                cells_only(board_image_cell(board, image, cells_first(cells)));
    }
    for (enum player player = ALICE; player <= BOB; player++) {
        struct board turned = board_image(board, image_for(player));
        field->view[player] = (struct view){board_inner(&turned), turned.columns};
        for (unsigned place = 0; place < board->rows * board->columns; place++) {
            field->cell_of[player][place] =
                (uint8_t)board_image_cell(&turned, image_for(player), place);
            field->charm[player][place] = charm(&turned, place);
        }
    }
}

/* Takes a cell, or frees it again. */
static void toggle(struct field *field, unsigned cell)
{
    for (unsigned image = 0; image < IMAGE_COUNT; image++)
        field->free.in[image] ^= field->cells[cell].in[image];
}

static void toggle_all(struct field *field, cellset cells)
{
    for (; cells; cells &= cells - 1)
        toggle(field, cells_first(cells));
}

static void toggle_domino(struct field *field, enum player mover, unsigned place)
{
    toggle(field, field->cell_of[mover][place]);
    toggle(field, field->cell_of[mover][place + 1]);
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
            cellset free = search->fields[i].free.in[image_for(mover) + mirror];
            cellset moves = view_moves(view, free);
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

/* The player's best lead in a field's mirror images, or the first that is `enough`. */
static int64_t lead_in(const struct field *field, enum player player, bool starts, int64_t enough)
{
    int64_t best = INT64_MIN;
    for (unsigned mirror = 0; mirror < MIRRORS && best < enough; mirror++) {
        int lead =
            bounds_lead(&field->view[player], field->free.in[image_for(player) + mirror], starts);
        best = lead > best ? lead : best;
    }
    return best;
}

/* The lead that the player, moving second elsewhere, still needs in the first field. */
static int64_t shortfall(const struct search *search, enum player player, struct value rest)
{
    int64_t lead = assured(search->values, rest);
    for (uint32_t i = 1; i < search->field_count; i++)
        lead += lead_in(&search->fields[i], player, false, INT64_MAX);
    return -lead;
}

static bool surely_wins(const struct search *search, enum player player, struct value rest,
                        bool starts)
{
    int64_t enough = shortfall(search, player, rest);
    return lead_in(search->fields, player, starts, enough) >= enough;
}

static void propose(struct search *search, struct candidate candidate)
{
    struct candidate *slot = array_push(&search->candidates, search->values->budget, sizeof *slot);
    if (slot)
        *slot = candidate;
}

/* Whether the domino on two cells is among `set`, which names it by the first of them. */
static bool among(const cellset set[MIRRORS], const cellset *a, const cellset *b)
{
    for (unsigned mirror = 0; mirror < MIRRORS; mirror++)
        if (set[mirror] & (a[mirror] < b[mirror] ? a[mirror] : b[mirror]))
            return true;
    return false;
}

/* `futile` holds moves to leave out, in each mirror image of the opponent's view. */
static void propose_dominoes(struct search *search, enum player mover, uint32_t index,
                             const cellset futile[MIRRORS])
{
    const struct field *field = &search->fields[index];
    const struct view *mine = &field->view[mover], *theirs = &field->view[opponent(mover)];
    unsigned along = image_for(mover), across = image_for(opponent(mover));
    const cellset *free = field->free.in;
    int before = bounds_promise(mine, free[along]) - bounds_promise(theirs, free[across]);

    for (cellset moves = view_moves(mine, free[along]); moves; moves &= moves - 1) {
        unsigned place = cells_first(moves);
        const cellset *a = field->cells[field->cell_of[mover][place]].in;
        const cellset *b = field->cells[field->cell_of[mover][place + 1]].in;
        if (among(futile, a + across, b + across))
            continue;
        int after = bounds_promise(mine, free[along] ^ a[along] ^ b[along]) -
                    bounds_promise(theirs, free[across] ^ a[across] ^ b[across]);
        propose(search,
                (struct candidate){index, place, after - before + field->charm[mover][place]});
    }
}

static void propose_moves(struct search *search, enum player mover, struct value rest)
{
    struct values *values = search->values;
    enum player other = opponent(mover);
    int64_t enough = shortfall(search, other, value_negative(values, rest));
    cellset futile[MIRRORS];
    for (unsigned mirror = 0; mirror < MIRRORS; mirror++)
        futile[mirror] = bounds_futile(&search->fields->view[other],
                                       search->fields->free.in[image_for(other) + mirror], enough);

    for (uint32_t i = 0; i < search->field_count; i++)
        propose_dominoes(search, mover, i, i == 0 ? futile : (cellset[MIRRORS]){0});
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

    toggle_domino(&search->fields[move.field], mover, move.place);
    bool won = !mover_wins(search, opponent(mover), value_negative(values, rest));
    toggle_domino(&search->fields[move.field], mover, move.place);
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

/* The cells of the small pieces that play has cut off. */
static cellset find_scraps(struct board board)
{
    cellset scraps = 0;
    for (cellset cells; (cells = board_take_cells(&board));)
        if (cells_count(cells) <= SCRAP_CELLS)
            scraps |= cells;
    return scraps;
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
        struct board board = {field->free.in[0], field->view[ALICE].columns,
                              field->view[BOB].columns};
        board.free = find_scraps(board);
        if (!board.free)
            continue;
        struct value scraps = appraise_board(values, board);
        rest = value_sum(values, rest, mover == ALICE ? scraps : value_negative(values, scraps),
                         VALUE_EXACT);
        toggle_all(field, board.free);
        bool won = mover_wins(search, mover, rest);
        toggle_all(field, board.free);
        return won;
    }
    return look_up_or_expand(search, mover, rest);
}

static bool mover_wins(struct search *search, enum player mover, struct value rest)
{
    if (surely_wins(search, mover, rest, true))
        return true;
    if (surely_wins(search, opponent(mover), value_negative(search->values, rest), false))
        return false;
    return wins_without_scraps(search, mover, rest);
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
