/* The formats `explain` and `json`. */
#include "jobs.h"
#include "reference.h"
#include "support/answer.h"
#include "support/unit.h"

#include <jansson.h>
#include <stdlib.h>

#define NEVER_CHEATS "IF MY LAST1 = CHEAT THEN CHEAT ELSE TRADE.\n"

static const char small_job[] = "\ufeffTRADE.\r\n"
                                "CHEAT.\n\r" NEVER_CHEATS "IF MY LAST2 = NULL OR\n"
                                "\u00a0MY LAST1 # NULL THEN CHEAT ELSE " NEVER_CHEATS "#";

TEST(explains_a_small_field)
{
    assert_solves(
        &spoold_plugin, "format=explain", small_job,
        "4 programs, 2 distinct behaviours, 10 rounds a match\n"
        "Both trade: +1 each. Both cheat: -1 each. Otherwise the cheat gets +2 and the trader -2.\n"
        "\nRanking\n"
        "  rank  program  total  line\n"
        "     1        2     30     2\n"
        "     1        4     30     5\n"
        "     3        1    -30     1\n"
        "     3        3    -30     4\n"
        "\nPrograms that behave alike\n"
        "  1, 3\n"
        "  2, 4\n"
        "\nBranches that can never be taken\n"
        "  program 3, THEN at line 4, column 21: the program's own moves never lead there\n"
        "  program 4, ELSE at line 6, column 29: the conditions rule it out\n"
        "\nHead to head: what the row scores against the column\n"
        "        1    2    3    4\n"
        "   1    .  -20   10  -20\n"
        "   2   20    .   20  -10\n"
        "   3   10  -20    .  -20\n"
        "   4   20  -10   20    .\n");
}

static char *explain(const char *job)
{
    struct answer answer = answer_text(&spoold_plugin, "format=explain", job);
    assert_int_equal(answer.verdict, VERDICT_SOLVED);
    return answer.text;
}

TEST(explains_a_field_with_no_matches)
{
    char *none = explain("#"), *one = explain("TRADE.#");
    assert_contains(none, "0 programs, 0 distinct behaviours,");
    assert_null(strstr(none, "Ranking"));
    assert_contains(one, "1 program, 1 distinct behaviour,");
    assert_contains(one, "alike\n  none\n");
    assert_null(strstr(one, "Head to head"));
    free(one);
    free(none);
}

TEST(only_a_small_field_gets_the_head_to_head_table)
{
    for (size_t count = 20; count <= 21; count++) {
        char *job = job_repeat("", "TRADE.", count, "#"), *text = explain(job);
        assert_int_equal(strstr(text, "Head to head") != NULL, count == 20);
        free(text);
        free(job);
    }
}

TEST(lists_stop_at_a_thousand_and_give_the_total)
{
    char *job = job_repeat("", NEVER_CHEATS, 1005, "#"), *text = explain(job);
    assert_contains(text, " 1000  10040  1000\n  ... and 5 more (1005 in all)\n");
    assert_contains(text, " 999, 1000\n    ... and 5 more (1005 in all)\n");
    assert_contains(text, "line 1000, column 21: the program's own moves never lead there\n"
                          "  ... and 5 more (1005 in all)\n");
    free(text);
    free(job);
}

static json_t *solve_json(const char *options, const char *job)
{
    struct answer answer = answer_text(&spoold_plugin, options, job);
    json_t *root = json_loads(answer.text, JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(root);
    answer_free(&answer);
    return root;
}

TEST(json_has_the_documented_shape)
{
    assert_solves(
        &spoold_plugin, "format=json\nrounds=1\nreward=3\npunishment=1\ntemptation=5\nsucker=0",
        small_job,
        "{\n"
        "  \"programs\": 4,\n"
        "  \"behaviours\": 2,\n"
        "  \"rounds\": 1,\n"
        "  \"payoffs\": {\"reward\": 3, \"punishment\": 1, \"temptation\": 5, \"sucker\": 0},\n"
        "  \"ranking\": [\n"
        "    {\"rank\": 1, \"program\": 2, \"line\": 2, \"total\": \"11\"},\n"
        "    {\"rank\": 1, \"program\": 4, \"line\": 5, \"total\": \"11\"},\n"
        "    {\"rank\": 3, \"program\": 1, \"line\": 1, \"total\": \"3\"},\n"
        "    {\"rank\": 3, \"program\": 3, \"line\": 4, \"total\": \"3\"}\n"
        "  ],\n"
        "  \"alike\": [\n"
        "    [1, 3],\n"
        "    [2, 4]\n"
        "  ],\n"
        "  \"dead_branches\": [\n"
        "    {\"program\": 3, \"line\": 4, \"column\": 21, \"branch\": \"THEN\", \"cause\": "
        "\"own_moves\"},\n"
        "    {\"program\": 4, \"line\": 6, \"column\": 29, \"branch\": \"ELSE\", \"cause\": "
        "\"conditions\"}\n"
        "  ],\n"
        "  \"head_to_head\": [\n"
        "    [null, 0, 3, 0],\n"
        "    [5, null, 5, 1],\n"
        "    [3, 0, null, 0],\n"
        "    [5, 1, 5, null]\n"
        "  ]\n"
        "}\n");
}

enum { PROGRAMS = 40 }; /* More than any random field has. */

static size_t number(const json_t *object, const char *key)
{
    return (size_t)json_integer_value(json_object_get(object, key));
}

static void check_ranking(const json_t *ranking, const struct reference_field *field)
{
    size_t count = reference_count(field);
    long long totals[PROGRAMS];
    assert_int_equal(json_array_size(ranking), count);
    for (size_t i = 0; i < count; i++)
        totals[i] = reference_total(field, REFERENCE_CONTEST_RULES, i);
    for (size_t i = 0; i < count; i++) {
        size_t better = 0, equal_before = 0;
        for (size_t other = 0; other < count; other++) {
            better += totals[other] > totals[i];
            equal_before += totals[other] == totals[i] && other < i;
        }
        const json_t *row = json_array_get(ranking, better + equal_before);
        assert_int_equal(number(row, "program"), i + 1);
        assert_int_equal(number(row, "rank"), better + 1);
        assert_int_equal(strtoll(json_string_value(json_object_get(row, "total")), NULL, 10),
                         totals[i]);
    }
}

static void check_alike(const json_t *groups, const struct reference_field *field)
{
    size_t group_of[PROGRAMS] = {0};
    for (size_t g = 0; g < json_array_size(groups); g++) {
        const json_t *group = json_array_get(groups, g);
        for (size_t i = 0; i < json_array_size(group); i++)
            group_of[json_integer_value(json_array_get(group, i)) - 1] = g + 1;
    }
    for (size_t i = 0; i < reference_count(field); i++)
        for (size_t j = 0; j < i; j++)
            assert_int_equal(group_of[i] && group_of[i] == group_of[j],
                             reference_alike(field, i, j));
}

static void check_dead_branches(const json_t *branches, const struct reference_field *field)
{
    size_t dead[PROGRAMS] = {0};
    struct reference_branch found[16]; /* The programs are three IFs deep. */
    for (size_t i = 0; i < json_array_size(branches); i++)
        dead[number(json_array_get(branches, i), "program") - 1]++;
    for (size_t i = 0; i < reference_count(field); i++)
        assert_int_equal(dead[i], reference_dead_branches(field, i, found));
}

static void check_head_to_head(const json_t *table, const struct reference_field *field)
{
    size_t count = reference_count(field);
    assert_int_equal(json_array_size(table), count);
    for (size_t me = 0; me < count; me++)
        for (size_t you = 0; you < count; you++)
            if (you != me)
                assert_int_equal(json_integer_value(json_array_get(json_array_get(table, me), you)),
                                 reference_match(field, REFERENCE_CONTEST_RULES, me, you));
}

TEST(json_agrees_with_the_reference)
{
    struct random random = {7};
    for (unsigned trial = 0; trial < 200; trial++) {
        char *job = job_random(&random, trial % PROGRAMS, 1 + trial % 3);
        struct reference_field *field = reference_parse(job, strlen(job));
        json_t *root = solve_json("format=json", job);
        check_ranking(json_object_get(root, "ranking"), field);
        check_alike(json_object_get(root, "alike"), field);
        check_dead_branches(json_object_get(root, "dead_branches"), field);
        check_head_to_head(json_object_get(root, "head_to_head"), field);
        json_decref(root);
        reference_free(field);
        free(job);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(explains_a_small_field),
        cmocka_unit_test(explains_a_field_with_no_matches),
        cmocka_unit_test(only_a_small_field_gets_the_head_to_head_table),
        cmocka_unit_test(lists_stop_at_a_thousand_and_give_the_total),
        cmocka_unit_test(json_has_the_documented_shape),
        cmocka_unit_test(json_agrees_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
