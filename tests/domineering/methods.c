#include "domineering/methods.h"

#include "domineering/appraise.h"
#include "domineering/bounds.h"
#include "domineering/heap.h"
#include "domineering/jobs.h"

#define HEAP_MAX 6
#define KEY_WORDS_MAX 8
#define MEMORY ((size_t)1 << 30)

void trial_open(struct trial *trial, uint64_t seed)
{
    *trial = (struct trial){.random = {seed}};
    solver_open(&trial->solver, MEMORY);
    budget_allow(&trial->solver.budget, EFFORT_UNLIMITED);
}

bool trial_close(struct trial *trial)
{
    solver_close(&trial->solver);
    return trial->solver.budget.used == 0 && !budget_halted(&trial->solver.budget);
}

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

/* A number that leaves the outcome of the sum in doubt: it cancels a stop, or nearly. */
static struct value counterweight(struct values *values, struct random *random, struct value total)
{
    int64_t stop = value_stop(values, total, random_below(random, 2) ? ALICE : BOB);
    return value_number(-stop + ((int64_t)random_below(random, 3) - 1) * (VALUE_ONE / 4));
}

/* Adds a strip that brings the sum's left stop to within one move of 0. */
static struct region balancing_strip(struct values *values, struct value total, unsigned source)
{
    int64_t moves = total.shift / VALUE_ONE;
    unsigned length = 2 * (unsigned)(moves < 0 ? -moves : moves) + 1;
    struct board strip = {cells_below(length), moves < 0 ? length : 1, moves < 0 ? 1 : length};
    return (struct region){{.board = strip}, source, appraise_board(values, strip)};
}

bool trial_bounds(struct trial *trial, int round)
{
    struct values *values = &trial->solver.values;
    struct region region = random_region(values, &trial->random, 4 + round % 14, 0);
    const struct board *board = &region.piece.board;
    struct view view = {board_inner(board), board->columns};
    int64_t second = bounds_lead(&view, board->free, false);
    int64_t first = bounds_lead(&view, board->free, true);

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
    int enough = bounds_lead(&view, board.free, true) + 1 - round % 3;
    cellset moves = bounds_futile(&view, board.free, enough);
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

/* The keys differ in one word, and every third is a win. Of those after `count`, none was kept. */
static bool recalls_rightly(const struct table *table, uint64_t *key, uint64_t *word,
                            uint64_t count)
{
    size_t recalled = 0;
    for (*word = 0; *word < 2 * count; ++*word) {
        bool won;
        if (!table_recall(table, key, &won))
            continue;
        if (*word >= count || won != (*word % 3 == 0))
            return false;
        recalled++;
    }
    return recalled == table->filled;
}

bool trial_table(struct trial *trial, int round)
{
    struct budget budget = {.limit = (size_t)4096 << round % 8};
    struct table table = {0};
    uint64_t key[KEY_WORDS_MAX], count = random_below(&trial->random, 300);
    for (size_t i = 0; i < KEY_WORDS_MAX; i++)
        key[i] = random_next(&trial->random);
    table_prepare(&table, &budget, 1 + random_below(&trial->random, KEY_WORDS_MAX));
    uint64_t *word = &key[random_below(&trial->random, (uint32_t)table.width)];
    size_t most = budget.used > budget.limit / 4 ? budget.used : budget.limit / 4;

    bool right = true, won;
    for (*word = 0; *word < count && right; ++*word) {
        size_t filled = table.filled;
        table_keep(&table, &budget, key, *word % 3 == 0, 1 + random_below(&trial->random, 9));
        right = table_recall(&table, key, &won) && table.filled >= filled && budget.used <= most;
    }
    right = right && recalls_rightly(&table, key, word, count);
    table_release(&table, &budget);
    return right && budget.used == 0;
}

bool trial_search(struct trial *trial, int round)
{
    struct values *values = &trial->solver.values;
    struct random *random = &trial->random;
    struct region at[2];
    struct regions regions = {at, 1 + (size_t)(round / 2 % 2)};
    for (unsigned i = 0; i < regions.count; i++)
        at[i] = random_region(values, random, (regions.count == 1 ? 16 : 8) + round % 7, i);
    struct value rest = round % 2 ? random_region(values, random, 8, 0).value : value_number(0);
    struct value boards = total_after(values, regions, NULL);
    struct value total = value_sum(values, boards, rest, VALUE_EXACT);
    rest = value_shifted(rest, counterweight(values, random, total).shift);

    struct finding finding;
    bool won = search_wins(&trial->solver.searcher, values, regions, rest, &finding);
    if (won == value_at_most(values, boards, value_negative(values, rest)))
        return false;
    if (!won || !finding.in_rest)
        return !won || move_wins(values, regions, finding.move, rest);
    trial->telling++;
    return value_at_most(values, value_negative(values, finding.goal), boards);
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

bool trial_all_in_turn(struct trial *trial, int round)
{
    struct values *values = &trial->solver.values;
    struct region at[5];
    struct regions heap = {at, 0};
    for (int cells = 16 + round % 7; cells > 4; cells /= 2, heap.count++)
        at[heap.count] = random_region(values, &trial->random, cells, (unsigned)heap.count);
    if (round % 4 == 0)
        at[heap.count++].piece.board =
            board_image(&at[0].piece.board, random_below(&trial->random, IMAGE_COUNT));
    at[heap.count] = balancing_strip(values, total_after(values, heap, NULL), 0);
    heap.count++;

    struct position position = {.count = (unsigned)heap.count};
    for (unsigned i = 0; i < position.count; i++)
        position.boards[i] = at[i].piece.board;
    struct solver fresh;
    struct solution solution;
    solver_open(&fresh, MEMORY);
    enum halt halt = solver_solve(&fresh, &position, (struct request){.moves = true}, &solution);
    solver_close(&fresh);

    struct value zero = value_number(0), total = total_after(values, heap, NULL);
    return halt == HALT_NONE && fresh.budget.used == 0 &&
           solution.wins[ALICE] != value_at_most(values, total, zero) &&
           solution.wins[BOB] != value_at_most(values, zero, total) &&
           (!solution.wins[ALICE] || move_wins(values, heap, solution.moves[ALICE], zero));
}
