#include "domineering/trial.h"

#include "domineering/appraise.h"
#include "domineering/field.h"
#include "domineering/heap.h"
#include "domineering/jobs.h"
#include "domineering/thermograph.h"

#define HEAP_MAX 6
#define FIELDS_MAX 3
#define NEAR_TIES 8 /* Values cost the most, so each position is tried beside several games. */

/* A region of two rows and two columns or more, with its value. */
static struct region random_region(struct values *values, struct random *random, int cells,
                                   unsigned source)
{
    struct piece piece;
    struct board board;
    do
        board = job_board(random, cells);
    while (!board_take_piece(&board, &piece) || piece.board.rows == 1 || piece.board.columns == 1);
    return (struct region){{.board = piece.board}, source, appraise_piece(values, &piece.board)};
}

/* Up to three regions that share about this many cells, or in one round of four a path. */
static struct regions random_regions(struct trial *trial, int round, int cells,
                                     struct region at[FIELDS_MAX])
{
    struct values *values = &trial->solver.values;
    if (round % 4 == 3) {
        struct board path = job_path(&trial->random);
        at[0] = (struct region){{.board = path}, 0, appraise_board(values, path)};
        return (struct regions){at, 1};
    }
    int count = 1 + round % 4;
    for (int i = 0; i < count; i++)
        at[i] = random_region(values, &trial->random, 3 + cells / count, (unsigned)i);
    return (struct regions){at, (size_t)count};
}

/* The value of the boards after Alice's move, if she makes one, added up in the plainest way. */
static struct value total_after(struct values *values, struct regions heap, const struct move *move)
{
    struct value total = value_number(0);
    for (unsigned i = 0; i < heap.count; i++) {
        struct board board = heap.at[i].piece.board;
        if (move && move->board == i)
            board = board_after(&board, ALICE, move->row * board.columns + move->column);
        total = value_sum(values, total, appraise_board(values, board), VALUE_EXACT);
    }
    return total;
}

/* Whether the move is legal, and leaves Bob to lose the boards and `rest`. */
static bool move_wins(struct values *values, struct regions heap, struct move move,
                      struct value rest)
{
    if (move.board >= heap.count)
        return false;
    const struct board *board = &heap.at[move.board].piece.board;
    return move.row < board->rows && move.column < board->columns &&
           board_moves(board, ALICE) >> (move.row * board->columns + move.column) & 1 &&
           value_at_most(values, value_negative(values, rest), total_after(values, heap, &move));
}

/* A game that leaves the outcome of its sum with `total` in doubt: it cancels a stop, or nearly. */
static struct value counterweight(struct trial *trial, struct value total, int64_t step)
{
    struct values *values = &trial->solver.values;
    struct random *random = &trial->random;
    struct value rest = value_number(0);
    if (random_below(random, 2))
        rest = random_region(values, random, 3 + (int)random_below(random, 6), 0).value;
    total = value_sum(values, total, rest, VALUE_EXACT);
    int64_t stop = value_stop(values, total, random_below(random, 2) ? ALICE : BOB) & -step;
    return value_shifted(rest, ((int64_t)random_below(random, 3) - 1) * step - stop);
}

/* Adds a strip that brings the sum's left stop to within one move of 0. */
static struct region balancing_strip(struct values *values, struct value total, unsigned source)
{
    int64_t moves = total.shift / VALUE_ONE;
    unsigned length = 2 * (unsigned)(moves < 0 ? -moves : moves) + 1;
    struct board strip = {cells_below(length), moves < 0 ? length : 1, moves < 0 ? 1 : length};
    return (struct region){{.board = strip}, source, appraise_board(values, strip)};
}

/* A transposed board is remembered under another key, so one mix-up cannot spoil both. */
bool trial_shapes(struct trial *trial, int round)
{
    struct values *values = &trial->solver.values;
    struct board path = job_path(&trial->random);
    appraise_board(values, path);
    for (unsigned cell = 62; cell < 66 && cell < path.rows * path.columns; cell++) {
        struct board other = path;
        other.free ^= cells_only(cell);
        struct board negative = board_image(&other, IMAGE_TRANSPOSE | (unsigned)round % 4);
        struct value value = appraise_board(values, other);
        if (!value_equal(value_negative(values, value), appraise_board(values, negative)))
            return false;
    }
    return true;
}

/* The best of the leads that Bob's view and its mirror images give him. */
static int64_t bobs_lead(const struct field *field, bool starts)
{
    return field_lead(field, BOB, starts, field_lead(field, BOB, starts, INT64_MAX) + 1);
}

bool trial_bounds(struct trial *trial, int round)
{
    struct values *values = &trial->solver.values;
    struct region region = random_region(values, &trial->random, 4 + round % 14, 0);
    struct field field;
    field_lay_out(&field, &region.piece.board);
    int64_t second = bobs_lead(&field, false), first = bobs_lead(&field, true);

    struct value bobs = value_negative(values, region.value);
    trial->telling += !value_at_most(values, value_number((second + 1) * VALUE_ONE), bobs);
    return value_at_most(values, value_number(second * VALUE_ONE), bobs) &&
           !value_at_most(values, bobs, value_number(first * VALUE_ONE));
}

bool trial_futile_moves(struct trial *trial, int round)
{
    struct values *values = &trial->solver.values;
    struct board board = random_region(values, &trial->random, 4 + round % 14, 0).piece.board;
    struct view view = {board_inner(&board), board.columns};
    int64_t enough = bounds_lead(&view, board.free, true) + 1 - round % 3;

    /* Alice's moves here are Bob's on the transposed board. */
    enum player mover = round / 14 % 2 ? BOB : ALICE;
    unsigned image = mover == ALICE ? 0 : IMAGE_TRANSPOSE;
    struct board turned = board_image(&board, image);
    struct field field;
    field_lay_out(&field, &turned);
    struct prospect listed[BOARD_CELLS_MAX];
    cellset moves = board_moves(&board, ALICE);
    for (size_t i = field_moves(&field, mover, enough, listed); i-- > 0;)
        moves ^=
            cells_only(board_image_cell(&turned, image, field.cell_of[mover][listed[i].place]));
    moves |= bounds_futile(&view, board.free, enough);
    if (moves & ~board_moves(&board, ALICE))
        return false;
    for (; moves; moves &= moves - 1, trial->telling++) {
        struct value after = appraise_board(values, board_after(&board, ALICE, cells_first(moves)));
        if (value_at_most(values, value_number(-enough * VALUE_ONE), after))
            return false;
    }
    return true;
}

/* The same cells, in the first rows of a board and in its last. */
bool trial_wide_bounds(struct trial *trial, int round)
{
    struct board board = {.columns = 2 + random_below(&trial->random, 31)};
    unsigned used = 64 / board.columns * board.columns;
    unsigned shift = BOARD_CELLS_MAX / board.columns * board.columns - used;
    cellset near = random_next(&trial->random);
    near = (near | random_next(&trial->random)) & cells_below(used);

    struct view view = {board_inner(&board), board.columns};
    int lead = bounds_lead(&view, near, round % 2);
    return bounds_lead(&view, near << shift, round % 2) == lead &&
           bounds_promise(&view, near << shift) == bounds_promise(&view, near) &&
           bounds_futile(&view, near << shift, lead) == bounds_futile(&view, near, lead) << shift;
}

/* Gives the bands credit for any value, at this many cells more than they start with. */
static void fund(struct bands *bands, int growth)
{
    bands->credit = 1 << 22;
    bands->earned = 1 << 28; /* Beside this the credit is too small a share to make them grow. */
    bands->growth = growth;
}

bool trial_bands(struct trial *trial, int round)
{
    struct values *values = &trial->solver.values;
    struct bands *bands = &trial->solver.searcher.bands;
    struct region at[FIELDS_MAX];
    struct regions regions = random_regions(trial, round, round % 10, at);
    struct board boards[FIELDS_MAX] = {0};
    for (size_t i = 0; i < regions.count; i++)
        boards[i] = at[i].piece.board;
    struct value total = total_after(values, regions, NULL);

    for (int i = 0; i < NEAR_TIES; i++) {
        bool starts = i % 2, whole = i < 4 && cells_count(boards[0].free) <= 12;
        fund(bands, whole ? 0 : 20 - (int)random_below(&trial->random, 32));
        struct value rest = counterweight(trial, total, VALUE_ONE >> (i / 2 % 2 ? 2 : 13));
        struct value needed = value_negative(values, rest);
        bool wins =
            starts ? !value_at_most(values, total, needed) : value_at_most(values, needed, total);
        bool claimed = bands_win(bands, values, boards, regions.count, rest, starts);
        if (claimed != wins && (claimed || whole))
            return false;
        trial->telling += claimed && !whole;
    }
    int64_t mean, most = thermograph_wall(values, at[0].value, BOB, INT64_MAX);
    fund(bands, BOARD_CELLS_MAX);
    return bands_mean(bands, values, boards, &mean) && mean <= most &&
           (boards[0].rows * boards[0].columns > 64 || most - mean < VALUE_ONE / 1024);
}

/* The first search is broken off, and must leave nothing false behind. */
static bool search_is_right(struct trial *trial, struct regions regions, struct value boards,
                            struct value rest)
{
    struct solver *solver = &trial->solver;
    struct values *values = &solver->values;
    struct finding finding;
    int64_t effort = solver->budget.effort;
    budget_allow(&solver->budget, random_below(&trial->random, 400));
    search_wins(&solver->searcher, values, regions, rest, &finding);
    budget_allow(&solver->budget, effort);

    bool won = search_wins(&solver->searcher, values, regions, rest, &finding);
    if (won == value_at_most(values, boards, value_negative(values, rest)))
        return false;
    if (!won || !finding.in_rest)
        return !won || move_wins(values, regions, finding.move, rest);
    trial->telling++;
    return !value_at_most(values, rest, finding.goal) &&
           value_at_most(values, value_negative(values, finding.goal), boards);
}

/* Bands of the usual size would settle these positions at once, so mostly there are none. */
bool trial_search(struct trial *trial, int round)
{
    struct bands *bands = &trial->solver.searcher.bands;
    struct region at[FIELDS_MAX];
    struct regions regions = random_regions(trial, round, round % 19, at);
    struct value boards = total_after(&trial->solver.values, regions, NULL);
    for (int i = 0; i < NEAR_TIES; i++) {
        struct value rest = counterweight(trial, boards, VALUE_ONE >> i % 3);
        fund(bands, -(int)random_below(&trial->random, 12));
        if (i % 4 != 3)
            bands->credit = INT32_MIN;
        if (budget_halted(&trial->solver.budget) || !search_is_right(trial, regions, boards, rest))
            return false;
    }
    return true;
}

bool trial_heap(struct trial *trial, int round)
{
    struct values *values = &trial->solver.values;
    struct region at[HEAP_MAX + 1];
    struct regions heap = {at, 1 + (size_t)(round % HEAP_MAX)};
    for (unsigned i = 0; i < heap.count; i++)
        at[i] = random_region(values, &trial->random, 3 + (int)random_below(&trial->random, 8), i);
    at[heap.count] = balancing_strip(values, total_after(values, heap, NULL), (unsigned)heap.count);
    heap.count++;

    struct value zero = value_number(0), total = total_after(values, heap, NULL);
    struct value reduced = heap_total(values, heap, VALUE_REDUCED);
    struct move move;
    bool won = !value_at_most(values, total, zero);
    return value_equal(heap_total(values, heap, VALUE_EXACT), total) &&
           value_equal(reduced, value_reduced(values, total)) &&
           value_at_most(values, reduced, value_shifted(total, 1)) &&
           value_at_most(values, total, value_shifted(reduced, 1)) &&
           heap_wins(values, heap, NULL) == won && heap_wins(values, heap, &move) == won &&
           (!won || move_wins(values, heap, move, zero));
}

/* Whether a fresh solver finds who wins the position, and how, or else runs out of little memory.
 */
static bool solves(struct values *values, const struct position *position, struct regions heap,
                   size_t memory)
{
    struct value zero = value_number(0), total = total_after(values, heap, NULL);
    if (budget_halted(values->budget))
        return false;
    struct solver fresh;
    struct solution solution;
    solver_open(&fresh, memory);
    enum halt halt = solver_solve(&fresh, position, (struct request){.moves = true}, &solution);
    solver_close(&fresh);
    if (fresh.budget.used != 0 || halt != HALT_NONE)
        return fresh.budget.used == 0 && halt == HALT_MEMORY && memory < TRIAL_MEMORY;
    return solution.wins[ALICE] != value_at_most(values, total, zero) &&
           solution.wins[BOB] != value_at_most(values, zero, total) &&
           (!solution.wins[ALICE] || move_wins(values, heap, solution.moves[ALICE], zero));
}

/* A large region is tried beside several sets of small ones. */
bool trial_all_in_turn(struct trial *trial, int round)
{
    struct values *values = &trial->solver.values;
    struct random *random = &trial->random;
    struct region at[HEAP_MAX] = {random_region(values, random, 13 + round % 9, 0)};
    for (int i = 0; i < 4; i++) {
        struct regions heap = {at, 1};
        for (int cells = 3 * i + 1; cells > 3; cells /= 2, heap.count++)
            at[heap.count] = random_region(values, random, cells, 0);
        if (i == 1 && round % 4 == 0)
            at[heap.count++].piece.board =
                board_image(&at[0].piece.board, random_below(random, IMAGE_COUNT));
        if (i == 0 && round % 2) { /* No search could take these, though they have more cells. */
            at[heap.count++].piece.board = (struct board){cells_below(126), 1, 126};
            at[heap.count++].piece.board = (struct board){cells_below(127), 127, 1};
        }
        at[heap.count] = balancing_strip(values, total_after(values, heap, NULL), 0);
        heap.count++;

        struct position position = {.count = (unsigned)heap.count};
        for (unsigned j = 0; j < position.count; j++)
            position.boards[j] = at[j].piece.board;
        size_t memory = random_below(random, 3) ? TRIAL_MEMORY : random_below(random, 200000);
        if (!solves(values, &position, heap, memory))
            return false;
    }
    return true;
}

/* One board of two cells decides. The others lie in any order, and any appraisal or search of them
 * would run out of memory. */
bool trial_opposites(struct trial *trial, int round)
{
    struct position position = {.count = 1, .boards = {{cells_below(2), 2, 1}}};
    for (int pairs = 1 + round % 4; pairs > 0; pairs--) {
        struct board pair[2] = {{.rows = 6 + random_below(&trial->random, 3), .columns = 8}};
        pair[0].free = cells_below(8 * pair[0].rows) ^ cells_only(random_below(&trial->random, 48));
        pair[1] = board_image(pair, IMAGE_TRANSPOSE | random_below(&trial->random, 4));
        for (int i = 0; i < 2; i++) {
            unsigned place = random_below(&trial->random, position.count + 1);
            position.boards[position.count++] = position.boards[place];
            position.boards[place] = pair[i];
        }
    }
    struct solver fresh;
    struct solution solution;
    solver_open(&fresh, 4096);
    enum halt halt = solver_solve(&fresh, &position, (struct request){.moves = true}, &solution);
    solver_close(&fresh);
    return halt == HALT_NONE && solution.wins[ALICE] && !solution.wins[BOB] &&
           position.boards[solution.moves[ALICE].board].rows == 2;
}
