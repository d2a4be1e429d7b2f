#include "match.h"

int64_t opening_final_score(const struct opening *opening, const struct rules *rules,
                            unsigned played, unsigned history)
{
    if (played == rules->rounds)
        return opening->score[played];

    unsigned lead_in = opening->round_of[history] - 1U;
    unsigned period = played - lead_in, repeating = rules->rounds - lead_in;
    int64_t each_cycle = opening->score[played] - opening->score[lead_in];
    return each_cycle * (repeating / period) + opening->score[lead_in + repeating % period];
}

int64_t match_score(const struct rules *rules, uint32_t my_table, uint32_t your_table)
{
    struct opening opening = {0};
    unsigned played = 0, my_history = HISTORY_NONE, your_history = HISTORY_NONE;
    while (!opening_decides(&opening, rules, played, my_history)) {
        enum move mine = table_move(my_table, my_history);
        enum move yours = table_move(your_table, your_history);
        played++;
        opening.round_of[my_history] = (uint8_t)played;
        opening.score[played] = opening.score[played - 1] + rules->payoff[mine][yours];
        my_history = history_after(my_history, mine, yours);
        your_history = history_after(your_history, yours, mine);
    }
    return opening_final_score(&opening, rules, played, my_history);
}
