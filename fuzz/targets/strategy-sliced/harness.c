/* The bit-sliced tournament against the plain one, on any tables under any rules. */
#include "harness/choices.h"
#include "harness/pace.h"
#include "harness/promise.h"
#include "strategy/tournament.h"

enum { MOST = 200, MOST_ALIKE = 100000 / MOST };

static struct rules choose_rules(struct choices *choices)
{
    uint64_t longest = choose_below(choices, 2) ? ROUNDS_MAX : 2 * HISTORY_COUNT;
    struct rules rules = {.rounds = 1 + (uint32_t)choose_below(choices, longest)};
    for (int i = 0; i < 4; i++)
        rules.payoff[i / 2][i % 2] =
            (int32_t)choose_below(choices, 2 * PAYOFF_MAX + 1) - PAYOFF_MAX;
    return rules;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct choices choices = {data, size};
    struct rules rules = choose_rules(&choices);
    struct behaviour plain[MOST], sliced[MOST];
    size_t count = 0;
    for (; choices.size > 0 && count < MOST; count++) {
        uint64_t bits = choose_below(&choices, (uint64_t)MOST_ALIKE << HISTORY_COUNT);
        plain[count] = sliced[count] = (struct behaviour){
            .table = bits & HISTORIES_ALL, .programs = 1 + (uint32_t)(bits >> HISTORY_COUNT)};
    }
    if (!pace_allows(count * count / 64, data, size))
        return 0;

    PROMISE(tournament_plain(&rules, plain, count) && tournament_sliced(&rules, sliced, count),
            "a small tournament ran out of memory");
    for (size_t i = 0; i < count; i++)
        PROMISE(plain[i].total == sliced[i].total, "table %#x scores %lld plain, and %lld sliced",
                plain[i].table, (long long)plain[i].total, (long long)sliced[i].total);
    return 0;
}
