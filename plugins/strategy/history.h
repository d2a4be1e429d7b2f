/* What a program can know, and the table that it therefore compiles to.
 *
 * A program sees the last two rounds. A round is two bits, the player's own move above the other's,
 * so there are 21 histories:
 *
 *     0 to 15    two rounds: LAST2 above LAST1
 *     16 to 19   one round
 *     20         none
 *
 * A set of histories is a uint32_t with a bit for each. A program's table is the set in which it
 * cheats. The earliest histories are the highest bits, so tables that open alike sort together.
 */
#ifndef STRATEGY_HISTORY_H
#define STRATEGY_HISTORY_H

#include <stdbool.h>
#include <stdint.h>

/* NO_MOVE is the language's NULL. */
enum move { TRADE, CHEAT, NO_MOVE };

enum { HISTORY_ONE_ROUND = 16, HISTORY_NONE = 20, HISTORY_COUNT = 21 };

#define HISTORIES_ALL ((UINT32_C(1) << HISTORY_COUNT) - 1)

static inline unsigned history_after(unsigned history, enum move mine, enum move yours)
{
    unsigned earlier = history == HISTORY_NONE ? HISTORY_ONE_ROUND : (history & 3) << 2;
    return earlier | mine << 1 | yours;
}

static inline enum move table_move(uint32_t table, unsigned history)
{
    return table >> history & 1 ? CHEAT : TRADE;
}

/* The histories in which MY or YOUR move, in LAST1 or LAST2, was `move`. */
static inline uint32_t histories_where(bool yours, bool last2, enum move move)
{
    static const uint32_t sets[2][2][3] = {
        /* TRADE    CHEAT     NULL */
        {{0x033333, 0x0ccccc, 0x100000},  /* MY LAST1 */
         {0x0000ff, 0x00ff00, 0x1f0000}}, /* MY LAST2 */
        {{0x055555, 0x0aaaaa, 0x100000},  /* YOUR LAST1 */
         {0x000f0f, 0x00f0f0, 0x1f0000}}, /* YOUR LAST2 */
    };
    return sets[yours][last2][move];
}

/* The histories into which some run of an opponent's moves can lead this table. Two tables behave
 * alike against every opponent exactly when they agree on these. */
uint32_t histories_reached(uint32_t table);

#endif
