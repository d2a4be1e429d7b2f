#include "reference.h"

#include "base/memory.h"

#include <stdlib.h>

#define CELLS 4

/* Each cell is 10 * row + column. */
static const int shapes[REFERENCE_TYPES][CELLS] = {
    {11, 21, 31, 41}, {11, 12, 13, 14}, {12, 13, 21, 22}, {11, 12, 22, 23}, {11, 21, 22, 32},
    {12, 21, 22, 31}, {11, 21, 31, 32}, {12, 22, 31, 32}, {11, 12, 13, 21}, {11, 12, 13, 23},
    {11, 12, 13, 22}, {12, 21, 22, 23}, {11, 21, 22, 31}, {12, 21, 22, 32}, {11, 12, 21, 22},
};

/* A player is the step from one cell of a domino to the other. */
enum player { ALICE = 10, BOB = 1 };
enum outcome { UNKNOWN, WON, LOST };

struct game {
    int boards;
    int types[REFERENCE_BOARDS_MAX];
    unsigned covered[REFERENCE_BOARDS_MAX]; /* A bit for each cell. */
    unsigned char *outcomes;                /* By key_of(). */
};

static void set_up(struct game *game, const uint64_t counts[REFERENCE_TYPES])
{
    *game = (struct game){0};
    for (int type = 0; type < REFERENCE_TYPES; type++)
        for (uint64_t copy = 0; copy < counts[type]; copy++)
            game->types[game->boards++] = type;
    game->outcomes = memory_zeroed((size_t)1 << 3 * game->boards);
}

/* Cells are covered in pairs, so three tell the fourth; and the dominoes tell whose turn it is. */
static size_t key_of(const struct game *game)
{
    size_t key = 0;
    for (int board = 0; board < game->boards; board++)
        key = key << 3 | (game->covered[board] & 7);
    return key;
}

/* The bit of a cell that the board has and no domino covers, or 0. */
static unsigned free_cell(const struct game *game, int board, int cell)
{
    for (int i = 0; i < CELLS; i++)
        if (shapes[game->types[board]][i] == cell)
            return 1u << i & ~game->covered[board];
    return 0;
}

static bool wins(struct game *game, enum player player);

static bool wins_by(struct game *game, enum player player, int board, int cell)
{
    unsigned one = free_cell(game, board, cell), other = free_cell(game, board, cell + (int)player);
    if (!one || !other)
        return false;
    game->covered[board] ^= one | other;
    bool won = !wins(game, player == ALICE ? BOB : ALICE);
    game->covered[board] ^= one | other;
    return won;
}

static bool wins(struct game *game, enum player player)
{
    unsigned char *outcome = &game->outcomes[key_of(game)];
    if (*outcome == UNKNOWN) {
        bool won = false;
        for (int board = 0; board < game->boards && !won; board++)
            for (int i = 0; i < CELLS && !won; i++)
                won = wins_by(game, player, board, shapes[game->types[board]][i]);
        *outcome = won ? WON : LOST;
    }
    return *outcome == WON;
}

bool reference_game_alice_wins(const uint64_t counts[REFERENCE_TYPES])
{
    struct game game;
    set_up(&game, counts);
    bool won = wins(&game, ALICE);
    free(game.outcomes);
    return won;
}

bool reference_game_move_wins(const uint64_t counts[REFERENCE_TYPES], int type, int row, int column)
{
    struct game game;
    set_up(&game, counts);
    bool won = false;
    for (int board = 0; board < game.boards && !won; board++)
        won = game.types[board] == type - 1 && wins_by(&game, ALICE, board, 10 * row + column);
    free(game.outcomes);
    return won;
}

int reference_game_dominoes(int type, bool alice, struct reference_domino *found)
{
    struct game game = {.boards = 1, .types = {type - 1}};
    int count = 0, step = alice ? ALICE : BOB;
    for (int cell = 11; cell <= 44; cell++) {
        game.covered[0] = 0;
        unsigned one = free_cell(&game, 0, cell), other = free_cell(&game, 0, cell + step);
        if (!one || !other)
            continue;
        game.covered[0] = one | other;
        struct reference_domino *domino = &found[count++];
        *domino = (struct reference_domino){.row = cell / 10, .column = cell % 10};
        for (int rest = 44; rest >= 11; rest--) {
            if (!free_cell(&game, 0, rest))
                continue;
            domino->spare +=
                (free_cell(&game, 0, rest + ALICE) != 0) - (free_cell(&game, 0, rest + BOB) != 0);
            domino->rest_row = rest / 10;
            domino->rest_column = rest % 10;
        }
    }
    return count;
}

bool reference_game_reply_wins(const uint64_t counts[REFERENCE_TYPES], const int alice[3],
                               const int bob[3], bool same_board)
{
    struct game game;
    set_up(&game, counts);
    int first = 0, cell = 10 * alice[1] + alice[2];
    while (first < game.boards && game.types[first] != alice[0] - 1)
        first++;
    unsigned one = free_cell(&game, first, cell), other = free_cell(&game, first, cell + ALICE);
    game.covered[first] = one | other;
    bool won = false;
    for (int board = 0; one && other && board < game.boards && !won; board++)
        won = (board == first) == same_board && game.types[board] == bob[0] - 1 &&
              wins_by(&game, BOB, board, 10 * bob[1] + bob[2]);
    free(game.outcomes);
    return won;
}

int reference_game_opposite(int type)
{
    static const int partners[REFERENCE_TYPES] = {2, 1, 6,  5,  4,  3,  10, 9,
                                                  8, 7, 13, 14, 11, 12, 15};
    return partners[type - 1];
}
