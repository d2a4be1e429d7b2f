/* Each short cut against exact values, on positions too large for the minimax. The solver's choice
 * of method would hide a fault in one that it seldom needs, so they are called directly. */
#include "domineering/appraise.h"
#include "domineering/bounds.h"
#include "domineering/heap.h"
#include "domineering/jobs.h"
#include "domineering/solver.h"
#include "support/unit.h"

#define HEAP_MAX 6

static int open_solver(void **state)
{
    static struct solver solver;
    solver_open(&solver, (size_t)1 << 30);
    *state = &solver;
    return !budget_allow(&solver.budget, EFFORT_UNLIMITED);
}

static int close_solver(void **state)
{
    struct solver *solver = *state;
    solver_close(solver);
    return solver->budget.used != 0 || budget_halted(&solver->budget);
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
        if (move && move->board == i) {
            unsigned cell = move->row * board.columns + move->column;
            assert_true(board_moves(&board, ALICE) >> cell & 1);
            board = board_after(&board, ALICE, cell);
        }
        total = value_sum(values, total, appraise_board(values, board), VALUE_EXACT);
    }
    return total;
}

/* A number that leaves the outcome of the sum in doubt: it cancels a stop, or nearly. */
static struct value counterweight(struct values *values, struct random *random, struct value total)
{
    int64_t stop = value_stop(values, total, random_below(random, 2) ? ALICE : BOB);
    return value_number(-stop + ((int64_t)random_below(random, 3) - 1) * (VALUE_ONE / 4));
}

static void bounds_never_promise_too_much(void **state)
{
    struct values *values = &((struct solver *)*state)->values;
    struct random random = {4};
    int tight = 0, rounds = 3000;
    for (int round = 0; round < rounds; round++) {
        struct region region = random_region(values, &random, 4 + round % 14, 0);
        const struct board *board = &region.piece.board;
        struct view view = {board_inner(board), board->columns};
        int64_t second = bounds_lead(&view, board->free, false);
        int64_t first = bounds_lead(&view, board->free, true);

        struct value bobs = value_negative(values, region.value);
        assert_true(value_at_most(values, value_number(second * VALUE_ONE), bobs));
        assert_false(value_at_most(values, bobs, value_number(first * VALUE_ONE)));
        tight += !value_at_most(values, value_number((second + 1) * VALUE_ONE), bobs);
    }
    assert_true(tight > rounds / 3);
}

static void futile_moves_do_lose(void **state)
{
    struct values *values = &((struct solver *)*state)->values;
    struct random random = {9};
    int futile = 0;
    for (int round = 0; round < 2000; round++) {
        struct board board = random_region(values, &random, 4 + round % 14, 0).piece.board;
        struct view view = {board_inner(&board), board.columns};
        int enough = bounds_lead(&view, board.free, true) + 1 - round % 3;
        cellset moves = bounds_futile(&view, board.free, enough);
        assert_true((moves & ~board_moves(&board, ALICE)) == 0);
        for (; moves; moves &= moves - 1, futile++) {
            struct value after =
                appraise_board(values, board_after(&board, ALICE, cells_first(moves)));
            assert_false(value_at_most(values, value_number(-enough * VALUE_ONE), after));
        }
    }
    assert_true(futile > 2000);
}

/* The same cells, in the first rows of a board and in its last. */
TEST(bounds_are_the_same_in_one_word_and_in_two)
{
    struct random random = {10};
    for (int round = 0; round < 5000; round++) {
        struct board board = {.columns = 2 + random_below(&random, 31)};
        unsigned used = 64 / board.columns * board.columns;
        unsigned shift = BOARD_CELLS_MAX / board.columns * board.columns - used;
        cellset near = random_next(&random);
        near = (near | random_next(&random)) & cells_below(used);

        struct view view = {board_inner(&board), board.columns};
        int lead = bounds_lead(&view, near, round % 2);
        assert_int_equal(bounds_lead(&view, near << shift, round % 2), lead);
        assert_int_equal(bounds_promise(&view, near << shift), bounds_promise(&view, near));
        assert_true(bounds_futile(&view, near << shift, lead) == bounds_futile(&view, near, lead)
                                                                     << shift);
    }
}

static void the_search_agrees_with_values(void **state)
{
    struct solver *solver = *state;
    struct values *values = &solver->values;
    struct random random = {5};
    int in_rest = 0;
    for (int round = 0; round < 400; round++) {
        struct region at[2];
        struct regions regions = {at, 1 + (size_t)(round / 200)};
        for (unsigned i = 0; i < regions.count; i++)
            at[i] = random_region(values, &random, (regions.count == 1 ? 16 : 8) + round % 7, i);
        struct value rest =
            round % 2 ? random_region(values, &random, 8, 0).value : value_number(0);
        struct value boards = total_after(values, regions, NULL);
        struct value weight =
            counterweight(values, &random, value_sum(values, boards, rest, VALUE_EXACT));
        rest = value_shifted(rest, weight.shift);

        struct finding finding;
        bool won = search_wins(&solver->searcher, values, regions, rest, &finding);
        assert_int_equal(won, !value_at_most(values, boards, value_negative(values, rest)));
        if (won) {
            boards = finding.in_rest ? boards : total_after(values, regions, &finding.move);
            rest = finding.in_rest ? finding.goal : rest;
            assert_true(value_at_most(values, value_negative(values, rest), boards));
            in_rest += finding.in_rest;
        }
    }
    assert_true(in_rest > 0);
}

/* Adds a strip that brings the sum's left stop to within one move of 0. */
static struct region balancing_strip(struct values *values, struct value total, unsigned source)
{
    int64_t moves = total.shift / VALUE_ONE;
    unsigned length = 2 * (unsigned)(moves < 0 ? -moves : moves) + 1;
    struct board strip = {cells_below(length), moves < 0 ? length : 1, moves < 0 ? 1 : length};
    return (struct region){{.board = strip}, source, appraise_board(values, strip)};
}

static void heaps_agree_with_their_exact_totals(void **state)
{
    struct values *values = &((struct solver *)*state)->values;
    struct random random = {6};
    for (int round = 0; round < 1000; round++) {
        struct region at[HEAP_MAX + 1];
        struct regions heap = {at, 1 + random_below(&random, HEAP_MAX)};
        for (unsigned i = 0; i < heap.count; i++)
            at[i] = random_region(values, &random, 3 + (int)random_below(&random, 8), i);
        at[heap.count] =
            balancing_strip(values, total_after(values, heap, NULL), (unsigned)heap.count);
        heap.count++;

        struct value total = total_after(values, heap, NULL);
        assert_true(value_equal(heap_total(values, heap, VALUE_EXACT), total));
        struct value reduced = heap_total(values, heap, VALUE_REDUCED);
        assert_true(value_equal(reduced, value_reduced(values, total)));
        assert_true(value_at_most(values, reduced, value_shifted(total, 1)));
        assert_true(value_at_most(values, total, value_shifted(reduced, 1)));

        struct move move;
        bool won = !value_at_most(values, total, value_number(0));
        assert_int_equal(heap_wins(values, heap, NULL), won);
        assert_int_equal(heap_wins(values, heap, &move), won);
        assert_true(!won ||
                    value_at_most(values, value_number(0), total_after(values, heap, &move)));
    }
}

/* Bands, cancelled opposites, and rounds that are broken off and taken up again. */
static void the_methods_in_turn_agree_with_values(void **state)
{
    struct values *values = &((struct solver *)*state)->values;
    struct random random = {7};
    for (int round = 0; round < 150; round++) {
        struct region at[5];
        struct regions heap = {at, 0};
        for (int cells = 16 + round % 7; cells > 4; cells /= 2, heap.count++)
            at[heap.count] = random_region(values, &random, cells, (unsigned)heap.count);
        if (round % 4 == 0)
            at[heap.count++].piece.board =
                board_image(&at[0].piece.board, random_below(&random, IMAGE_COUNT));
        at[heap.count] = balancing_strip(values, total_after(values, heap, NULL), 0);
        heap.count++;

        struct position position = {.count = (unsigned)heap.count};
        for (unsigned i = 0; i < position.count; i++)
            position.boards[i] = at[i].piece.board;
        struct solver fresh;
        struct solution solution;
        solver_open(&fresh, (size_t)1 << 30);
        assert_int_equal(
            solver_solve(&fresh, &position, (struct request){.moves = true}, &solution), HALT_NONE);
        solver_close(&fresh);

        struct value zero = value_number(0), total = total_after(values, heap, NULL);
        assert_int_equal(solution.wins[ALICE], !value_at_most(values, total, zero));
        assert_int_equal(solution.wins[BOB], !value_at_most(values, zero, total));
        if (solution.wins[ALICE])
            assert_true(
                value_at_most(values, zero, total_after(values, heap, &solution.moves[ALICE])));
    }
}

#define WITH_SOLVER(test) cmocka_unit_test_setup_teardown(test, open_solver, close_solver)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SOLVER(bounds_never_promise_too_much),
        WITH_SOLVER(futile_moves_do_lose),
        cmocka_unit_test(bounds_are_the_same_in_one_word_and_in_two),
        WITH_SOLVER(the_search_agrees_with_values),
        WITH_SOLVER(heaps_agree_with_their_exact_totals),
        WITH_SOLVER(the_methods_in_turn_agree_with_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
