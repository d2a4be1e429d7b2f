#include "game/replies.h"

#include <string.h>

/* A set of cells has a bit for each byte of the board's shape. The '|' after a row is no cell, so
 * a domino cannot wrap round. */
struct grid {
    unsigned cells, stride;
};

/* One way to lay a domino. The two cells that are left hold one more, or none. */
struct domino {
    struct heap_move move;
    struct heap_move rest; /* Bob's domino on those cells; row 0 if he has none. */
};

static struct grid grid_of(const char *shape)
{
    struct grid grid = {.stride = (unsigned)strcspn(shape, "|") + 1};
    for (unsigned at = 0; shape[at]; at++)
        grid.cells |= (unsigned)(shape[at] == '.') << at;
    return grid;
}

static struct heap_move move_at(int type, struct grid grid, unsigned cell, struct heap_value leaves)
{
    return (struct heap_move){type, heap_shape(type), (int)(cell / grid.stride) + 1,
                              (int)(cell % grid.stride) + 1, leaves};
}

/* Lists a player's moves on a board of one type, in a heap that is worth `value`. */
static size_t list_dominoes(int type, bool alice, struct heap_value value,
                            struct domino dominoes[DOMINOES_MAX])
{
    struct grid grid = grid_of(heap_shape(type));
    struct heap_value others = heap_add(value, type, -1);
    unsigned step = alice ? grid.stride : 1;
    size_t count = 0;
    for (unsigned starts = grid.cells & grid.cells >> step; starts; starts &= starts - 1) {
        unsigned cell = (unsigned)__builtin_ctz(starts);
        unsigned left = grid.cells ^ (1u | 1u << step) << cell;
        bool upright = left & left >> grid.stride, flat = left & left >> 1;
        struct heap_value leaves = {others.halves + (upright ? 2 : flat ? -2 : 0), others.games};
        dominoes[count] = (struct domino){.move = move_at(type, grid, cell, leaves)};
        if (flat)
            dominoes[count].rest = move_at(type, grid, (unsigned)__builtin_ctz(left), others);
        count++;
    }
    return count;
}

/* The first answer that wins: on the same board, or else by type. */
static struct reply find_reply(const struct heap *heap, const struct domino *first)
{
    struct reply reply = {.alice = first->move, .bob = first->rest, .same_board = true};
    if (first->rest.row > 0 && !heap_alice_wins(first->rest.leaves))
        return reply;

    reply.same_board = false;
    for (int type = 1; type <= HEAP_TYPES; type++) {
        struct domino answers[DOMINOES_MAX];
        bool has_one = heap->counts[type - 1] > (type == first->move.type);
        size_t count = has_one ? list_dominoes(type, false, first->move.leaves, answers) : 0;
        for (size_t i = 0; i < count; i++) {
            reply.bob = answers[i].move;
            if (!heap_alice_wins(reply.bob.leaves))
                return reply;
        }
    }
    return reply; /* Not reached: Bob wins, so one of his moves does. */
}

size_t replies_find(const struct heap *heap, struct reply replies[REPLIES_MAX])
{
    struct heap_value value = heap_value(heap);
    size_t found = 0;
    for (int type = 1; type <= HEAP_TYPES; type++) {
        struct domino firsts[DOMINOES_MAX];
        size_t count = heap->counts[type - 1] > 0 ? list_dominoes(type, true, value, firsts) : 0;
        for (size_t i = 0; i < count; i++)
            replies[found++] = find_reply(heap, &firsts[i]);
    }
    return found;
}
