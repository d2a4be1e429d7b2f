#include "domineering/trial.h"

#include "domineering/jobs.h"
#include "domineering/thermograph.h"
#include "domineering/value.h"

/* Counts of nodes and bytes are the same on every machine. These have a tenth or more to spare, and
 * guard the ordering of moves, the bounds, and the bands' credit. */
static const struct open_board {
    const char *position;
    bool alice_wins, bob_wins;
    uint64_t most_nodes;
    size_t most_bytes, memory;
} open_boards[TRIAL_OPEN_BOARDS] = {
    {"5x5", false, false, 155, 120000, TRIAL_MEMORY},
    {"2x13", false, false, 50, 200000, TRIAL_MEMORY},
    {"4x9", true, false, 245, 240000, TRIAL_MEMORY},
    {"6x7", true, false, 165, 120000, TRIAL_MEMORY},
    {"3x42", false, true, 1, 20000, TRIAL_MEMORY},
    {"2x64", false, true, 3, 140000, TRIAL_MEMORY},
    {"2x63", false, true, 320, 900000, TRIAL_MEMORY},
    {"2x43", false, true, 780, 1100000, TRIAL_MEMORY},
    {"2x27", true, true, 2350, 1100000, TRIAL_MEMORY},
    {"4x10", false, true, 3900, 440000, 500000},
    {"7x7", true, true, 8200, 240000, 300000},
    {"1x126 + 127x1 + 4x9", true, false, 245, 240000, TRIAL_MEMORY},
    {"7x7 + 2x2 + 2x2 + 2x2 + 2x2 + 2x2 + 2x2 + 2x2 + 2x2", true, true, 8100, 290000, 400000},
    {"6x10", true, true, 10000, 1500000, TRIAL_MEMORY},
};

static bool solves(struct solver *solver, const struct open_board *known)
{
    solver_close(solver);
    solver_open(solver, known->memory);
    struct position position = job_position(known->position);
    struct solution solution;
    const struct searcher *searcher = &solver->searcher;
    return solver_solve(solver, &position, (struct request){0}, &solution) == HALT_NONE &&
           solution.wins[ALICE] == known->alice_wins && solution.wins[BOB] == known->bob_wins &&
           searcher->expanded > 0 && searcher->expanded <= searcher->nodes &&
           searcher->nodes <= known->most_nodes && solver->budget.used <= known->most_bytes;
}

bool trial_open_board(struct trial *trial, int round)
{
    return solves(&trial->solver, &open_boards[round]);
}

/* {0 | value} */
static struct value above_zero(struct values *values, struct value value)
{
    struct draft draft;
    draft_turn(values, &draft, ALICE);
    draft_offer(values, value_number(0));
    draft_turn(values, &draft, BOB);
    draft_offer(values, value);
    return draft_value(values, draft, VALUE_EXACT);
}

/* Whether {0 | {0 | ... start}} halts the job for good at just this height. */
static bool halts_at(struct values *values, int64_t start, int height, enum halt reason)
{
    int steps = 0;
    for (struct value value = value_number(start);
         steps <= height && !budget_halted(values->budget); steps++)
        value = above_zero(values, value);
    return steps == height && !budget_allow(values->budget, 1) && values->budget->halt == reason;
}

static bool too_fine_a_number_halts(struct solver *solver)
{
    return halts_at(&solver->values, VALUE_ONE, 33, HALT_PRECISION);
}

static bool too_high_a_form_halts(struct solver *solver)
{
    return halts_at(&solver->values, 0, FORM_HEIGHT_MAX + 1, HALT_DEPTH);
}

/* One search of this board expands more positions than a line may have moves. */
static bool a_long_search_is_not_deep(struct solver *solver)
{
    return solves(solver, &(struct open_board){"6x8", false, true, 69000, 7000000, TRIAL_MEMORY});
}

static bool too_fine_a_temperature_halts(struct solver *solver)
{
    struct values *values = &solver->values;
    struct value finest = above_zero(values, value_number(-2 * VALUE_FINEST));
    if (thermograph_temperature(values, finest) != VALUE_FINEST || budget_halted(values->budget))
        return false;
    thermograph_temperature(values, above_zero(values, value_number(-VALUE_FINEST)));
    return values->budget->halt == HALT_PRECISION;
}

static enum halt appraise(struct solver *solver, const char *board)
{
    struct position position = job_position(board);
    struct solution solution;
    return solver_solve(solver, &position, (struct request){.value = true}, &solution);
}

static bool too_large_a_value_halts(struct solver *solver)
{
    solver->budget.limit = 1000000; /* Enough to find the winner. */
    return appraise(solver, "2x64") == HALT_MEMORY;
}

/* The next position finds the values forgotten if they take over a sixteenth of the memory. */
static bool forgets_values(struct solver *solver)
{
    appraise(solver, "3x4");
    size_t size = values_size(&solver->values);
    solver->budget.limit = 16 * size;
    bool kept = size + solver->values.offers.bytes == solver->budget.used &&
                appraise(solver, "1x1") == HALT_NONE && values_size(&solver->values) == size;
    solver->budget.limit--;
    return kept && appraise(solver, "1x1") == HALT_NONE && solver->budget.used == 0;
}

/* The table and the bands name values, so they go too, and must then start afresh. */
static bool searches_after_forgetting(struct solver *solver)
{
    struct position position = job_position(" 5x5");
    struct solution solution;
    solver->budget.limit = 200000;
    bool right = position.offset == 1;
    for (int i = 0; i < 3 && right; i++)
        right = solver_solve(solver, &position, (struct request){0}, &solution) == HALT_NONE &&
                !solution.wins[ALICE] && !solution.wins[BOB];
    return right;
}

/* However much credit they have. An array or a table may double once beyond its share. */
static bool bands_keep_to_their_share(struct solver *solver)
{
    struct random random = {0};
    size_t limit = solver->budget.limit = 200000;
    for (int i = 0; i < 300; i++) {
        struct board board = {random_next(&random), 8, 8};
        solver->searcher.bands.credit = 1 << 22;
        bands_win(&solver->searcher.bands, &solver->values, &board, 1, value_number(0), true);
    }
    size_t values = values_size(&solver->values);
    return !budget_halted(&solver->budget) && values <= limit / 4 &&
           solver->budget.used - values <= limit / 16 + 2048;
}

/* In any other order the partial sums would fit no memory. */
static bool adds_opposites_first(struct solver *solver)
{
    struct random random = {0};
    struct position position = {.count = 200};
    for (unsigned i = 0; i < position.count / 2; i++) {
        position.boards[i] = job_board(&random, 10);
        position.boards[position.count / 2 + i] = board_image(&position.boards[i], IMAGE_TRANSPOSE);
    }
    struct solution solution;
    solver->budget.limit = 2 << 20;
    enum halt halt = solver_solve(solver, &position, (struct request){.value = true}, &solution);
    return halt == HALT_NONE && value_equal(solution.value, value_number(0));
}

/* The exact total of so many different boards would fit no memory, but their mean decides. */
static bool judges_by_the_mean(struct solver *solver)
{
    struct random random = {0};
    struct position position = job_position("128x1");
    for (; position.count < 100; position.count++)
        position.boards[position.count] = job_board(&random, 10);
    struct solution solution;
    solver->budget.limit = 2 << 20;
    enum halt halt = solver_solve(solver, &position, (struct request){.moves = true}, &solution);
    return halt == HALT_NONE && solution.wins[ALICE] && !solution.wins[BOB];
}

bool trial_limit(struct trial *trial, int round)
{
    static bool (*const checks[TRIAL_LIMITS])(struct solver *) = {
        too_fine_a_number_halts,   too_fine_a_temperature_halts, too_high_a_form_halts,
        too_large_a_value_halts,   a_long_search_is_not_deep,    forgets_values,
        searches_after_forgetting, bands_keep_to_their_share,    adds_opposites_first,
        judges_by_the_mean};
    struct solver *solver = &trial->solver;
    bool right = checks[round](solver);
    solver_close(solver);
    right = right && solver->budget.used == 0;
    solver_open(solver, TRIAL_MEMORY);
    budget_allow(&solver->budget, EFFORT_UNLIMITED);
    return right;
}
