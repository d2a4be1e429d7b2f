#include "game/heap.h"

struct board {
    const char *shape;
    struct heap_value value;
    int row, column; /* Alice's best move; row 0 if she has none. */
    int leaves;      /* What the board is worth after it, in halves. Always a plain number. */
};

static const struct board boards[HEAP_TYPES] = {
    {".|.|.|.", {4, 0}, 1, 1, 2},
    {"....", {-4, 0}, 0, 0, 0},
    {"#..|..#", {-1, HEAP_HALF_SWITCH}, 1, 2, 0},
    {"..#|#..", {-1, HEAP_HALF_SWITCH}, 1, 2, 0},
    {".#|..|#.", {1, HEAP_HALF_SWITCH}, 1, 1, 2},
    {"#.|..|.#", {1, HEAP_HALF_SWITCH}, 1, 2, 2},
    {".#|.#|..", {1, 0}, 2, 1, 0},
    {"#.|#.|..", {1, 0}, 2, 2, 0},
    {"...|.##", {-1, 0}, 1, 1, -2},
    {"...|##.", {-1, 0}, 1, 3, -2},
    {"...|#.#", {0, HEAP_STAR}, 1, 2, 0},
    {"#.#|...", {0, HEAP_STAR}, 1, 2, 0},
    {".#|..|.#", {0, HEAP_STAR}, 1, 1, 0},
    {"#.|..|#.", {0, HEAP_STAR}, 1, 2, 0},
    {"..|..", {0, HEAP_WHOLE_SWITCH}, 1, 1, 2},
};

const char *heap_shape(int type)
{
    return boards[type - 1].shape;
}

struct heap_value heap_add(struct heap_value value, int type, int64_t count)
{
    return (struct heap_value){value.halves + count * boards[type - 1].value.halves,
                               value.games ^ (unsigned)(count & 1) * boards[type - 1].value.games};
}

struct heap_value heap_value(const struct heap *heap)
{
    struct heap_value sum = {0};
    /* Unrolled, the table folds into a few additions. */
#pragma GCC unroll 15
    for (int type = 0; type < HEAP_TYPES; type++)
        sum = heap_add(sum, type + 1, (int64_t)heap->counts[type]);
    return sum;
}

/* The players take the hotter switch, the cooler one and the star in turn, before either touches
 * the number. Whoever is then ahead wins; at a tie, whoever moved last. `lead` is in halves. */
static bool first_player_wins(int64_t lead, unsigned games)
{
    int whole = (games & HEAP_WHOLE_SWITCH) != 0, half = (games & HEAP_HALF_SWITCH) != 0;
    int moved_last = whole ^ half ^ ((games & HEAP_STAR) != 0);
    int gain = 2 * whole + half * (1 - 2 * whole);
    return lead + gain + moved_last > 0;
}

bool heap_alice_wins(struct heap_value value)
{
    return first_player_wins(value.halves, value.games);
}

bool heap_winning_move(const struct heap *heap, struct heap_move *move)
{
    struct heap_value before = heap_value(heap);
    for (int type = 0; type < HEAP_TYPES; type++) {
        const struct board *board = &boards[type];
        struct heap_value after = {before.halves - board->value.halves + board->leaves,
                                   before.games ^ board->value.games};
        if (heap->counts[type] > 0 && board->row > 0 &&
            !first_player_wins(-after.halves, after.games)) {
            *move = (struct heap_move){type + 1, board->shape, board->row, board->column, after};
            return true;
        }
    }
    return false;
}
