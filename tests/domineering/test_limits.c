/* Large positions, and little memory. */
#include "domineering/jobs.h"
#include "domineering/solver.h"
#include "support/answer.h"
#include "support/failing_allocator.h"
#include "support/unit.h"

struct run {
    enum halt halt;
    struct solution solution;
    uint64_t nodes;
};

static struct run run(const char *board, size_t memory)
{
    struct position position = {.count = 1, .boards = {job_parse(board)}};
    struct solver solver;
    struct run result;
    solver_open(&solver, memory);
    result.halt =
        solver_solve(&solver, &position, (struct request){.moves = true}, &result.solution);
    result.nodes = solver.searcher.nodes;
    assert_true(solver.budget.used <= memory);
    solver_close(&solver);
    assert_int_equal(solver.budget.used, 0);
    return result;
}

/* The table can do without more room; nothing else can. */
TEST(a_failed_allocation_never_gives_a_wrong_answer)
{
    size_t nth = 0, halts = 0;
    do {
        allocator_arm(++nth);
        struct position position = {.count = 2};
        position.boards[0] = (struct board){cells_below(25), 5, 5};
        position.boards[1] = (struct board){cells_below(8), 2, 4};
        struct solver solver;
        struct solution solution;
        solver_open(&solver, SIZE_MAX);
        enum halt halt =
            solver_solve(&solver, &position, (struct request){.moves = true}, &solution);
        solver_close(&solver);
        assert_int_equal(solver.budget.used, 0);
        assert_true(halt == HALT_MEMORY ||
                    (halt == HALT_NONE && !solution.wins[ALICE] && solution.wins[BOB]));
        halts += halt == HALT_MEMORY;
    } while (allocator_disarm());
    assert_true(halts > 10 && halts < nth - 1);
}

static enum spoold_status process_in_little_memory(const struct spoold_input *input,
                                                   struct spoold_output *output)
{
    struct spoold_input narrow = *input;
    narrow.memory_limit = 100000;
    return spoold_plugin.process(&narrow, output);
}

TEST(a_value_that_does_not_fit_is_out_of_memory)
{
    struct spoold_plugin plugin = spoold_plugin;
    plugin.process = process_in_little_memory;
    struct answer answer = answer_text(&plugin, "value=yes", "6x6\nend");
    assert_int_equal(answer.verdict, VERDICT_NO_MEMORY);
    answer_free(&answer);
}

TEST(a_full_table_costs_only_time)
{
    struct run roomy = run("7x7", (size_t)1 << 30);
    struct run tight = run("7x7", 300000);
    assert_int_equal(tight.halt, HALT_NONE);
    assert_true(tight.solution.wins[ALICE] && tight.solution.wins[BOB]);
    assert_true(tight.nodes > roomy.nodes);
}

TEST(the_largest_boards_of_each_shape)
{
    assert_solves(
        &spoold_plugin, "value=yes", "1x128\n128x1\nend",
        "Case #1: Bob, value -64, temperature -1\nCase #2: Alice, value 64, temperature -1\n");
    assert_solves(&spoold_plugin, "", "2x64\n64x2\n3x42\n11x11 + 11x11\n11x11 + 128x1\nend",
                  "Case #1: Bob\nCase #2: Alice\nCase #3: Bob\nCase #4: Second\nCase #5: Alice\n");
}

static void assert_sum(const char *boards, int times, const char *options, const char *result)
{
    SCOPED_BUFFER(job);
    for (int i = 0; i < times; i++)
        buffer_format(&job, "%s%s", boards, i + 1 < times ? "+" : "\nend");
    assert_solves(&spoold_plugin, options, buffer_text(&job), result);
}

TEST(sums_of_a_thousand_boards)
{
    assert_sum("2x3", 1000, "value=yes", "Case #1: Alice, value 750, temperature -1\n");
    assert_sum("3x3", 999, "value=yes", "Case #1: First, value {1|-1}, temperature 1\n");
    assert_sum("2x4", 1000, "", "Case #1: Bob\n");
    assert_sum("4x4 + 2x8 + 8x2 + 5x5", 250, "", "Case #1: Second\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_never_gives_a_wrong_answer),
        cmocka_unit_test(a_value_that_does_not_fit_is_out_of_memory),
        cmocka_unit_test(a_full_table_costs_only_time),
        cmocka_unit_test(the_largest_boards_of_each_shape),
        cmocka_unit_test(sums_of_a_thousand_boards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
