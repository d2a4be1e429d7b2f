#include "domineering/reference.h"

#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define CACHE_BITS_MAX 18

struct domino {
    uint64_t cells; /* The free cells of all the boards are numbered in a row. */
    int board, row, column;
};

/* A cached result. `turn` is 0 in a slot that is empty. */
struct slot {
    uint64_t taken;
    uint32_t turn;
    bool won;
};

struct minimax {
    struct domino dominoes[2][REFERENCE_FREE_MAX];
    int counts[2];
    int cache_bits;
    struct slot *cache;
};

static void add_board(struct minimax *minimax, const struct reference_board *board, int index,
                      int *cells)
{
    uint64_t bits[128] = {0};
    for (int cell = 0; cell < board->rows * board->columns; cell++) {
        if (!board->free[cell])
            continue;
        if (*cells == REFERENCE_FREE_MAX)
            abort();
        bits[cell] = (uint64_t)1 << (*cells)++;
        int row = cell / board->columns, column = cell % board->columns;
        if (row > 0 && bits[cell - board->columns])
            minimax->dominoes[0][minimax->counts[0]++] =
                (struct domino){bits[cell] | bits[cell - board->columns], index, row - 1, column};
        if (column > 0 && bits[cell - 1])
            minimax->dominoes[1][minimax->counts[1]++] =
                (struct domino){bits[cell] | bits[cell - 1], index, row, column - 1};
    }
}

static void open_minimax(struct minimax *minimax, const struct reference_board *boards, int count)
{
    int cells = 0;
    memset(minimax, 0, sizeof *minimax);
    for (int i = 0; i < count; i++)
        add_board(minimax, &boards[i], i, &cells);
    minimax->cache_bits = 4 + cells / 2 < CACHE_BITS_MAX ? 4 + cells / 2 : CACHE_BITS_MAX;
    size_t size = sizeof *minimax->cache << minimax->cache_bits;
    minimax->cache = memory_zeroed(size);
}

/* Plays the boards less `game`, in which the players therefore swap sides. */
static bool wins(struct minimax *minimax, uint64_t taken, const struct tree *game, int player)
{
    uint32_t turn = (uint32_t)(2 * game->place) + (uint32_t)player + 1;
    uint64_t hash = (taken * 1000003 + turn) * 0x9e3779b97f4a7c15;
    struct slot *slot = &minimax->cache[hash >> (64 - minimax->cache_bits)];
    if (slot->taken == taken && slot->turn == turn)
        return slot->won;

    bool won = false;
    for (int i = 0; i < minimax->counts[player] && !won; i++) {
        uint64_t cells = minimax->dominoes[player][i].cells;
        won = !(taken & cells) && !wins(minimax, taken | cells, game, !player);
    }
    for (const struct tree *option = game->options[!player]; option && !won;
         option = option->sibling)
        won = !wins(minimax, taken, option, !player);
    *slot = (struct slot){taken, turn, won};
    return won;
}

static const struct tree zero;

bool reference_wins(const struct reference_board *boards, int count, int player)
{
    struct minimax minimax;
    open_minimax(&minimax, boards, count);
    bool won = wins(&minimax, 0, &zero, player);
    free(minimax.cache);
    return won;
}

const char *reference_winner(const struct reference_board *boards, int count)
{
    static const char *const names[2][2] = {{"Second", "Bob"}, {"Alice", "First"}};
    return names[reference_wins(boards, count, 0)][reference_wins(boards, count, 1)];
}

bool reference_move_wins(const struct reference_board *boards, int count, int player, int board,
                         int row, int column)
{
    struct minimax minimax;
    open_minimax(&minimax, boards, count);
    bool won = false;
    for (int i = 0; i < minimax.counts[player]; i++) {
        struct domino domino = minimax.dominoes[player][i];
        if (domino.board == board && domino.row == row && domino.column == column)
            won = !wins(&minimax, domino.cells, &zero, !player);
    }
    free(minimax.cache);
    return won;
}

bool reference_equals(const struct reference_board *boards, int count, const struct tree *game)
{
    struct minimax minimax;
    open_minimax(&minimax, boards, count);
    bool equal = !wins(&minimax, 0, game, 0) && !wins(&minimax, 0, game, 1);
    free(minimax.cache);
    return equal;
}
