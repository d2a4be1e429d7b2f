/* The bitboard, above all at the edges of its word. */
#include "domineering/jobs.h"
#include "support/unit.h"

static void assert_board(struct board board, const char *drawing)
{
    struct board expected = job_parse(drawing);
    assert_int_equal(board.rows, expected.rows);
    assert_int_equal(board_compare(&board, &expected), 0);
}

TEST(every_rectangle_has_its_moves_and_is_one_piece)
{
    for (unsigned rows = 1; rows <= BOARD_CELLS_MAX; rows++) {
        for (unsigned columns = 1; rows * columns <= BOARD_CELLS_MAX; columns++) {
            struct board board = {cells_below(rows * columns), rows, columns}, rest = board;
            assert_int_equal(cells_count(board.free), rows * columns);
            assert_int_equal(cells_count(board_moves(&board, ALICE)), (rows - 1) * columns);
            assert_int_equal(cells_count(board_moves(&board, BOB)), rows * (columns - 1));

            struct piece piece;
            assert_int_equal(board_take_piece(&rest, &piece), rows * columns > 1);
            if (rows * columns > 1)
                assert_true(board_compare(&piece.board, &board) == 0 && piece.board.rows == rows);
        }
    }
}

TEST(pieces_are_cropped_and_do_not_wrap_around_a_row)
{
    struct board board = job_parse(".##..|####.|.#.##|..###");
    struct piece piece;
    assert_true(board_take_piece(&board, &piece));
    assert_board(piece.board, "..|#.");
    assert_true(piece.top == 0 && piece.left == 3);
    assert_true(board_take_piece(&board, &piece));
    assert_board(piece.board, ".#|..");
    assert_true(piece.top == 2 && piece.left == 0);
    assert_false(board_take_piece(&board, &piece));
}

TEST(images_mirror_first_and_then_transpose)
{
    struct board board = job_parse("..#|.##");
    assert_board(board_image(&board, IMAGE_MIRROR_ROWS), ".##|..#");
    assert_board(board_image(&board, IMAGE_MIRROR_COLUMNS), "#..|##.");
    assert_board(board_image(&board, IMAGE_TRANSPOSE), "..|.#|##");
    assert_board(board_image(&board, IMAGE_TRANSPOSE | IMAGE_MIRROR_ROWS), "..|#.|##");
    for (unsigned mirror = 0; mirror < IMAGE_TRANSPOSE; mirror++) {
        struct board image = board_image(&board, mirror);
        assert_board(board_least_mirror(&image), "..#|.##");
    }
}

/* The same cells, in the first rows of a board and in its last. */
TEST(pieces_are_the_same_in_one_word_and_in_two)
{
    struct random random = {4};
    for (int round = 0; round < 2000; round++) {
        unsigned columns = 1 + random_below(&random, 64), rows = BOARD_CELLS_MAX / columns;
        unsigned used = 64 / columns, drop = rows - used;
        struct board near = {random_next(&random), rows, columns};
        near.free =
            (near.free | (round % 2 ? random_next(&random) : 0)) & cells_below(used * columns);
        struct board far = {near.free << drop * columns, rows, columns};

        struct piece a, b;
        while (board_take_piece(&near, &a)) {
            assert_true(board_take_piece(&far, &b));
            assert_true(board_compare(&a.board, &b.board) == 0 && a.board.rows == b.board.rows);
            assert_true(a.top + drop == b.top && a.left == b.left);
        }
        assert_false(board_take_piece(&far, &b));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rectangle_has_its_moves_and_is_one_piece),
        cmocka_unit_test(pieces_are_cropped_and_do_not_wrap_around_a_row),
        cmocka_unit_test(images_mirror_first_and_then_transpose),
        cmocka_unit_test(pieces_are_the_same_in_one_word_and_in_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
