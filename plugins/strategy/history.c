#include "history.h"

uint32_t histories_reached(uint32_t table)
{
    uint32_t reached = 0, waiting = UINT32_C(1) << HISTORY_NONE;
    while (waiting) {
        unsigned history = (unsigned)__builtin_ctz(waiting);
        /* The opponent's move is the lowest bit, so the two that can follow are neighbours. */
        uint32_t next = UINT32_C(3) << history_after(history, table_move(table, history), TRADE);
        reached |= UINT32_C(1) << history;
        waiting = (waiting | next) & ~reached;
    }
    return reached;
}
