/* The trials of tests/domineering/trial.h. The bytes choose one, and seed its cases. Cases come
 * from a hash, which a fuzzer cannot steer, so a seed that is a trial's name runs many of them. */
#include "base/memory.h"
#include "harness/choices.h"
#include "harness/pace.h"
#include "harness/promise.h"
#include "targets/domineering-methods/games.h"

#include <string.h>

/* One region in thousands takes so long to appraise that it would pass for a hang. */
#define EFFORT 100000
#define COST_OF_NAME 1000

/* A cheap trial runs more rounds, so that each gets about the same time. */
static const struct plan {
    const char *name;
    trial_fn *holds;
    int rounds, rounds_for_name;
} plans[] = {
    {"bounds", trial_bounds, 8, 100},
    {"futile-moves", trial_futile_moves, 8, 100},
    {"wide-bounds", trial_wide_bounds, 32, 256},
    {"table", trial_table, 2, 64},
    {"search", trial_search, 1, 76},
    {"heap", trial_heap, 4, 200},
    {"all-in-turn", trial_all_in_turn, 1, 27},
    {"budget", trial_budget, 1, 12},
    {"memo", trial_memo, 2, 64},
    {"board", trial_board, 16, 1024},
    {"field", trial_field, 4, 126},
    {"shapes", trial_shapes, 1, 24},
    {"bands", trial_bands, 1, 60},
    {"opposites", trial_opposites, 4, 100},
    {"games", trial_games, 8, 1260},
    {"open-boards", trial_open_board, 0, TRIAL_OPEN_BOARDS},
    {"limits", trial_limit, 0, TRIAL_LIMITS},
};

static void run(const struct plan *plan, uint64_t seed, int first, int rounds, int64_t effort)
{
    struct trial trial;
    trial_open(&trial, seed);
    struct budget *budget = &trial.solver.budget;
    budget_allow(budget, effort);
    for (int round = first; round < first + rounds && !budget_halted(budget); round++)
        PROMISE(plan->holds(&trial, round) || (budget->halt == HALT_TIRED && effort == EFFORT),
                "round %d of the trial '%s' fails", round, plan->name);
    budget_allow(budget, 0);
    PROMISE(trial_close(&trial), "the solver halted, or kept memory");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (const struct plan *plan = plans; plan < plans + COUNT_OF(plans); plan++)
        if (size == strlen(plan->name) && memcmp(data, plan->name, size) == 0 &&
            pace_allows(COST_OF_NAME, data, size))
            run(plan, 0, 0, plan->rounds_for_name, EFFORT_UNLIMITED);

    struct choices choices = {data, size};
    const struct plan *plan = &plans[choose_below(&choices, COUNT_OF(plans))];
    run(plan, pace_hash(data, size), (int)choose_below(&choices, 256), plan->rounds, EFFORT);
    return 0;
}
