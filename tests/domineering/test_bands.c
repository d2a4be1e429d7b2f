/* The bound from bands never claims a win that is none, and often finds one that is. */
#include "domineering/appraise.h"
#include "domineering/bands.h"
#include "domineering/jobs.h"
#include "domineering/value.h"
#include "support/unit.h"

#define BOARDS_MAX 2

struct bench {
    struct budget budget;
    struct values values;
    struct bands bands;
    struct random random;
    int wins, claims;
};

static void bench_open(struct bench *bench, size_t memory)
{
    *bench = (struct bench){.budget = {.limit = memory, .effort = EFFORT_UNLIMITED},
                            .values.budget = &bench->budget,
                            .random = {7}};
}

static void bench_close(struct bench *bench)
{
    assert_false(budget_halted(&bench->budget));
    bands_release(&bench->bands, &bench->budget);
    values_clear(&bench->values);
    assert_int_equal(bench->budget.used, 0);
}

static struct board random_board(struct bench *bench, int cells)
{
    struct board board;
    do
        board = job_board(&bench->random, cells);
    while (board.rows == 1 || board.columns == 1);
    return board;
}

/* Bands of the usual size would leave these boards whole, so most are made smaller. */
static void check(struct bench *bench, const struct board *boards, size_t count, struct value rest,
                  bool starts, bool wins)
{
    bands_restart(&bench->bands);
    bench->bands.growth = -(int)random_below(&bench->random, 14);
    bool claimed = bands_win(&bench->bands, &bench->values, boards, count, rest, starts);
    assert_true(wins || !claimed);
    bench->wins += wins;
    bench->claims += claimed;
}

TEST(claims_agree_with_the_minimax)
{
    struct bench bench;
    bench_open(&bench, SIZE_MAX);
    for (int round = 0; round < 2000; round++) {
        struct board boards[BOARDS_MAX + 1]; /* The last is given by its value. */
        struct reference_board plain[BOARDS_MAX + 1];
        int count = 1 + round % BOARDS_MAX;
        for (int i = 0; i <= count; i++) {
            boards[i] = random_board(&bench, i < count ? (6 + round % 9) / count : 1 + round % 5);
            plain[i] = job_reference(&boards[i]);
        }
        struct value rest = appraise_board(&bench.values, boards[count]);
        check(&bench, boards, (size_t)count, rest, true, reference_wins(plain, count + 1, ALICE));
        check(&bench, boards, (size_t)count, rest, false, !reference_wins(plain, count + 1, BOB));
    }
    assert_in_range(bench.claims, bench.wins * 3 / 4, bench.wins - 1);
    bench_close(&bench);
}

/* Beside the board lies a number that cancels one of its stops, or nearly. */
static void check_near_ties(struct bench *bench, struct values *exact, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        struct board board = random_board(bench, 12 + round % 9);
        struct value value = appraise_board(exact, board);
        for (int64_t lead = -VALUE_ONE / 4; lead <= VALUE_ONE / 4; lead += VALUE_ONE / 4) {
            struct value first = value_number(value_stop(exact, value, ALICE) - lead);
            struct value second = value_number(value_stop(exact, value, BOB) - lead);
            check(bench, &board, 1, value_number(-first.shift), true,
                  !value_at_most(exact, value, first));
            check(bench, &board, 1, value_number(-second.shift), false,
                  value_at_most(exact, second, value));
        }
    }
}

TEST(claims_agree_with_values_near_a_tie)
{
    struct bench bench;
    bench_open(&bench, SIZE_MAX);
    check_near_ties(&bench, &bench.values, 600);
    assert_in_range(bench.claims, bench.wins / 4, bench.wins - 1);
    bench_close(&bench);
}

/* Nearly every attempt is broken off here, and none may leave a wrong value in the cache. */
TEST(little_memory_makes_the_bound_weaker_and_halts_nothing)
{
    struct bench bench, roomy;
    bench_open(&bench, 100000);
    bench_open(&roomy, SIZE_MAX);
    check_near_ties(&bench, &roomy.values, 300);
    assert_in_range(bench.claims, 1, bench.wins / 3);
    assert_true(bench.budget.used <= bench.budget.limit / 3);
    bench_close(&bench);
    bench_close(&roomy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(claims_agree_with_the_minimax),
        cmocka_unit_test(claims_agree_with_values_near_a_tie),
        cmocka_unit_test(little_memory_makes_the_bound_weaker_and_halts_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
