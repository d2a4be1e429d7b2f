/* Published answers, when the folder of public cases is there. */
#include "base/memory.h"
#include "domineering/tree.h"
#include "support/answer.h"
#include "support/unit.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

static void need_cases(void)
{
    if (access(CASES, F_OK) != 0) {
        print_message("There is no folder %s: set SPOOLD_CASES to run this test.\n", CASES);
        skip();
    }
}

static char *read_text(const char *path)
{
    char *text = NULL;
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_true(getdelim(&text, &(size_t){0}, '\0', file) > 0);
    fclose(file);
    return text;
}

TEST(winners_are_as_published)
{
    need_cases();
    glob_t found;
    assert_int_equal(glob(CASES "/*.in", 0, NULL, &found), 0);
    for (char **path = found.gl_pathv; *path; path++) {
        char *result_path = memory_format("%.*sout", (int)(strlen(*path) - strlen("in")), *path);
        char *job = read_text(*path), *result = read_text(result_path);
        assert_solves(&spoold_plugin, "", job, result);
        free(result_path);
        free(job);
        free(result);
    }
    globfree(&found);
}

/* Values are compared as games, since options may come in any order. */
static void check_value(const char *position, const char *value, const char *temperature)
{
    char *job = memory_format("%s\nend\n", position);
    struct answer answer = answer_text(&spoold_plugin, "value=yes", job);
    assert_contains(answer.text, "value ");
    const char *text = strstr(answer.text, "value ") + strlen("value ");
    struct tree *ours = tree_parse(&text), *published = tree_parse(&value);
    assert_true(ours && published && tree_is_canonical(ours));
    assert_true(tree_at_most(ours, published) && tree_at_most(published, ours));

    char *ending = memory_format(", temperature %s\n", temperature);
    if (strcmp(temperature, "number") == 0)
        assert_contains(text, ", temperature -");
    else
        assert_string_equal(text, ending);
    tree_free(ours);
    tree_free(published);
    answer_free(&answer);
    free(ending);
    free(job);
}

TEST(values_and_temperatures_are_as_published)
{
    need_cases();
    char *table = read_text(CASES "/values.tsv"), *rest = table;
    strsep(&rest, "\n");
    int rows = 0;
    for (; rest && *rest; rows++) {
        const char *position = strsep(&rest, "\t"), *value = strsep(&rest, "\t");
        check_value(position, value, strsep(&rest, "\n"));
    }
    assert_true(rows > 0);
    free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(winners_are_as_published),
        cmocka_unit_test(values_and_temperatures_are_as_published),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
