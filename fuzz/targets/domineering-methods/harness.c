/* The trials of tests/domineering/methods.h. The bytes choose one, and seed its positions. */
#include "base/memory.h"
#include "domineering/methods.h"
#include "harness/choices.h"
#include "harness/pace.h"
#include "harness/promise.h"

/* One region in thousands takes so long to appraise that it would pass for a hang. */
#define EFFORT 100000

/* A cheap trial runs many rounds, so that each gets about the same time. */
#define TRIAL(name, rounds)         \
    {                               \
#name, trial_##name, rounds \
    }
static const struct {
    const char *name;
    trial_fn *holds;
    int rounds;
} trials[] = {TRIAL(bounds, 8), TRIAL(futile_moves, 8), TRIAL(wide_bounds, 32), TRIAL(table, 2),
              TRIAL(search, 2), TRIAL(heap, 4),         TRIAL(all_in_turn, 1)};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct choices choices = {data, size};
    size_t which = choose_below(&choices, COUNT_OF(trials));
    int first = (int)choose_below(&choices, 256);
    struct trial trial;
    trial_open(&trial, pace_hash(data, size));
    struct budget *budget = &trial.solver.budget;
    budget_allow(budget, EFFORT);
    for (int round = first; round < first + trials[which].rounds && !budget_halted(budget); round++)
        PROMISE(trials[which].holds(&trial, round) || budget->halt == HALT_TIRED,
                "the trial '%s' fails", trials[which].name);
    budget_allow(budget, 0);
    PROMISE(trial_close(&trial), "the solver halted, or kept memory");
    return 0;
}
