/* Winners and winning moves, against the minimax over real boards. */
#include "game/heap.h"

#include "game/reference.h"
#include "game/replies.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>

/* `heap` has the same value as `small`, which the minimax can play. */
static void compare(const struct heap *heap, const struct heap *small)
{
    bool alice_wins = reference_game_alice_wins(small->counts);
    struct heap_move move;
    assert_int_equal(heap_alice_wins(heap_value(heap)), alice_wins);
    assert_int_equal(heap_winning_move(heap, &move), alice_wins);
    if (!alice_wins)
        return;

    /* If the move is on a board of a cancelling pair, the minimax needs that pair. */
    assert_true(heap->counts[move.type - 1] > 0);
    struct heap played = *small;
    if (played.counts[move.type - 1] == 0) {
        played.counts[move.type - 1]++;
        played.counts[reference_game_opposite(move.type) - 1]++;
    }
    assert_true(reference_game_move_wins(played.counts, move.type, move.row, move.column));
}

static void compare_all(struct heap *heap, int first_type, int boards_left)
{
    compare(heap, heap);
    for (int type = first_type; type < HEAP_TYPES && boards_left > 0; type++) {
        heap->counts[type]++;
        compare_all(heap, type, boards_left - 1);
        heap->counts[type]--;
    }
}

static struct heap nearly_balanced(struct random *random, int boards)
{
    for (;;) {
        struct heap heap = {0};
        for (int i = 0; i < boards; i++)
            heap.counts[random_below(random, HEAP_TYPES)]++;
        if (llabs(heap_value(&heap).halves) <= 3)
            return heap;
    }
}

TEST(every_heap_of_up_to_five_boards)
{
    compare_all(&(struct heap){0}, 0, 5);
}

TEST(larger_heaps_that_are_nearly_balanced)
{
    struct random random = {1};
    for (int round = 0; round < 300; round++) {
        struct heap heap = nearly_balanced(&random, REFERENCE_BOARDS_MAX - round % 3);
        compare(&heap, &heap);
    }
}

TEST(huge_heaps_of_pairs_that_cancel)
{
    struct random random = {2};
    for (int round = 0; round < 2000; round++) {
        struct heap small = nearly_balanced(&random, 4), heap = small;
        for (int type = 1; type <= HEAP_TYPES; type++) {
            uint64_t pairs = random_next(&random) % (HEAP_COUNT_MAX / 2 - 2);
            pairs *= random_below(&random, 2);
            heap.counts[type - 1] += pairs;
            heap.counts[reference_game_opposite(type) - 1] += pairs;
        }
        compare(&heap, &small);
    }
}

/* A move is of use only if the board drawn for it is the one that it was checked on. */
TEST(each_move_covers_two_cells_of_the_board_that_it_shows)
{
    for (int type = 2; type < HEAP_TYPES; type++) {
        struct heap heap = {0};
        heap.counts[type] = 1;
        struct heap_move move;
        if (!heap_winning_move(&heap, &move)) {
            assert_in_range(type + 1, 9, 10);
            continue;
        }
        size_t stride = strcspn(move.board, "|") + 1;
        const char *cell = move.board + (size_t)(move.row - 1) * stride + move.column - 1;
        assert_int_equal(move.type, type + 1);
        assert_int_equal(cell[0], '.');
        assert_int_equal(cell[stride], '.');
    }
}

TEST(every_reply_of_bobs_wins_the_minimax)
{
    struct random random = {2};
    size_t checked = 0;
    for (int trial = 0; trial < 1000; trial++) {
        struct heap heap = {0};
        for (int boards = 0; boards <= trial % 5; boards++)
            heap.counts[random_below(&random, HEAP_TYPES)]++;
        struct reply replies[REPLIES_MAX];
        size_t count = heap_alice_wins(heap_value(&heap)) ? 0 : replies_find(&heap, replies);
        for (const struct reply *reply = replies; reply < replies + count; reply++, checked++) {
            const int alice[] = {reply->alice.type, reply->alice.row, reply->alice.column};
            const int bob[] = {reply->bob.type, reply->bob.row, reply->bob.column};
            assert_true(reference_game_reply_wins(heap.counts, alice, bob, reply->same_board));
        }
    }
    assert_in_range(checked, 500, 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_heap_of_up_to_five_boards),
        cmocka_unit_test(larger_heaps_that_are_nearly_balanced),
        cmocka_unit_test(huge_heaps_of_pairs_that_cancel),
        cmocka_unit_test(each_move_covers_two_cells_of_the_board_that_it_shows),
        cmocka_unit_test(every_reply_of_bobs_wins_the_minimax),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
