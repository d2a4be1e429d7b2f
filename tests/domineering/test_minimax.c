/* The whole plugin against the plain minimax, on random boards and sums. */
#include "domineering/jobs.h"
#include "support/answer.h"
#include "support/unit.h"

#include <jansson.h>

#define BOARDS_MAX 5
#define CASES_PER_JOB 10 /* Later cases meet what earlier ones left in the memo and the table. */

struct sample {
    struct reference_board boards[BOARDS_MAX];
    int count;
};

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    assert_non_null(text);
    return text;
}

static void check_move(const struct sample *sample, json_t *move, int player)
{
    assert_int_equal(!json_is_null(move), reference_wins(sample->boards, sample->count, player));
    if (json_is_null(move))
        return;
    int board, row, column, next_row, next_column;
    assert_int_equal(json_unpack(move, "{s:i, s:[[ii][ii]]!}", "board", &board, "cells", &row,
                                 &column, &next_row, &next_column),
                     0);
    assert_true(next_row == row + !player && next_column == column + player);
    assert_true(
        reference_move_wins(sample->boards, sample->count, player, board - 1, row - 1, column - 1));
}

static struct tree *parse_whole(const char *text)
{
    struct tree *tree = tree_parse(&text);
    assert_non_null(tree);
    assert_string_equal(text, "");
    return tree;
}

static void check_value(const struct sample *sample, const json_t *result)
{
    struct tree *value = parse_whole(text_of(result, "value"));
    struct tree *temperature = parse_whole(text_of(result, "temperature"));
    assert_true(reference_equals(sample->boards, sample->count, value));
    assert_true(tree_is_canonical(value));
    assert_true(temperature->is_number && temperature->number == tree_temperature(value));
    tree_free(value);
    tree_free(temperature);
}

static void check_job(struct random *random, int boards_max, int free_cells, bool with_value)
{
    struct sample samples[CASES_PER_JOB];
    SCOPED_BUFFER(job);
    for (struct sample *sample = samples; sample < samples + CASES_PER_JOB; sample++) {
        struct board boards[BOARDS_MAX];
        sample->count = 1 + (int)random_below(random, (uint32_t)boards_max);
        for (int i = 0; i < sample->count; i++) {
            boards[i] = job_board(random, free_cells / sample->count);
            sample->boards[i] = job_reference(&boards[i]);
        }
        job_add_position(&job, boards, sample->count);
    }
    buffer_add_text(&job, "end");

    const char *options = with_value ? "format=json\nvalue=yes" : "format=json";
    struct answer answer = answer_text(&spoold_plugin, options, buffer_text(&job));
    json_t *root = json_loads(answer.text, 0, NULL), *cases = json_object_get(root, "cases");
    assert_int_equal(json_array_size(cases), CASES_PER_JOB);
    for (size_t i = 0; i < CASES_PER_JOB; i++) {
        const struct sample *sample = &samples[i];
        json_t *result = json_array_get(cases, i);
        assert_string_equal(text_of(result, "winner"),
                            reference_winner(sample->boards, sample->count));
        check_move(sample, json_object_get(result, "alice"), ALICE);
        check_move(sample, json_object_get(result, "bob"), BOB);
        if (with_value)
            check_value(sample, result);
    }
    json_decref(root);
    answer_free(&answer);
}

TEST(winners_and_moves_on_single_boards)
{
    struct random random = {1};
    for (int job = 0; job < 100; job++)
        check_job(&random, 1, 1 + job % 24, false);
}

TEST(winners_and_moves_on_sums)
{
    struct random random = {2};
    for (int job = 0; job < 100; job++)
        check_job(&random, BOARDS_MAX, 10 + job % 16, false);
}

TEST(values_are_equal_canonical_and_as_hot_as_stated)
{
    struct random random = {3};
    for (int job = 0; job < 80; job++)
        check_job(&random, 3, 3 + job % 14, true);
}

/* The checks above are worth something only if the reference can say no. */
TEST(the_reference_refuses_wrong_answers)
{
    struct board board = job_parse("2x3");
    struct reference_board plain = job_reference(&board);
    assert_true(reference_move_wins(&plain, 1, ALICE, 0, 0, 1));
    assert_false(reference_move_wins(&plain, 1, ALICE, 0, 0, 0));
    assert_false(reference_move_wins(&plain, 1, ALICE, 0, 1, 1));

    struct tree *wrong = parse_whole("{2|-1/4}"), *dominated = parse_whole("{2,1|-1/2}");
    struct tree *reversible = parse_whole("{*|*}");
    assert_false(reference_equals(&plain, 1, wrong));
    assert_true(reference_equals(&plain, 1, dominated));
    assert_false(tree_is_canonical(dominated) || tree_is_canonical(reversible));
    tree_free(wrong);
    tree_free(dominated);
    tree_free(reversible);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(winners_and_moves_on_single_boards),
        cmocka_unit_test(winners_and_moves_on_sums),
        cmocka_unit_test(values_are_equal_canonical_and_as_hot_as_stated),
        cmocka_unit_test(the_reference_refuses_wrong_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
