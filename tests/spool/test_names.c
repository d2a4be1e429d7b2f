/* The names of a job's files, and the way back from them. */
#include "base/memory.h"
#include "settings/settings.h"
#include "spool/names.h"
#include "support/random.h"
#include "support/unit.h"

#include <fnmatch.h>

TEST(the_names_are_those_of_format_1)
{
    struct label label = names_label(42, "blocks", "a.txt");
    const struct file_name names[] = {names_input(&label), names_draft(&label, false),
                                      names_outcome(&label, true),
                                      names_set_aside("a.txt.out", 42)};
    assert_string_equal(names[0].text, "0000000000000042.a.txt");
    assert_string_equal(names[1].text, "0000000000000042+a.txt.out");
    assert_string_equal(names[2].text, "a.txt.err");
    assert_string_equal(names[3].text, "a.txt.0000000000000042.out");
}

static void assert_parses(struct file_name entry, enum entry_kind kind, const struct label *label)
{
    struct label parsed;
    assert_int_equal(names_parse(label->queue, entry.text, &parsed), kind);
    assert_int_equal(parsed.id, label->id);
    assert_string_equal(parsed.name, label->name);
    assert_true(kind != ENTRY_INPUT || parsed.shortened == label->shortened);
}

TEST(any_name_survives_the_way_there_and_back)
{
    static const char bytes[] = "0.+~outer \n\x80\xc3";
    struct random random = {1};
    for (int i = 0; i < 10000; i++) {
        char name[NAME_MAX + 1] = "";
        for (uint32_t k = 0, size = 1 + random_below(&random, NAME_MAX); k < size; k++)
            name[k] = bytes[random_below(&random, sizeof bytes - 1)];
        struct label label = names_label(random_next(&random) % NAMES_ID_END, "queue", name);
        assert_int_equal(label.shortened, strcmp(label.name, name) != 0);
        assert_parses(names_input(&label), ENTRY_INPUT, &label);
        assert_parses(names_draft(&label, false), ENTRY_DRAFT_OUT, &label);
        assert_parses(names_draft(&label, true), ENTRY_DRAFT_ERR, &label);
    }
}

TEST(other_entries_are_foreign)
{
    static const char *const entries[] = {
        "blocks",
        "0000000000000042",
        "0000000000000042.",
        "000000000000042.a",
        "00000000000000042.a",
        "0000000000000042-a",
        "0000000000000042+a",
        "0000000000000042+.out",
        "0000000000000042+a.txt",
    };
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        assert_int_equal(names_parse("", entries[i], &(struct label){0}), ENTRY_FOREIGN);
}

TEST(a_pattern_matches_the_whole_name)
{
    assert_true(names_ignored(SETTINGS_DEFAULT_IGNORE, "~$a.docx"));
    assert_true(names_ignored(SETTINGS_DEFAULT_IGNORE, "\xff\n.tmp"));
    assert_false(names_ignored(SETTINGS_DEFAULT_IGNORE, "a.tmp.txt"));
    assert_false(names_ignored(SETTINGS_DEFAULT_IGNORE, "~a"));
    assert_true(names_ignored(" \ta\t b ", "b"));
    assert_false(names_ignored("", "a"));
}

TEST(side_files_are_ignored_in_any_case_and_jobs_are_not)
{
    static const char *const side_files[] = {
        "#draft.txt#",
        "x.aria2",
        "x.aria2__temp",
        "x.lftp-pget-status",
        "x:Zone.Identifier",
        "x._COPYING_",
        "x.!qB",
        "x.writing",
        "X.TMP",
        "x.Part",
        "THUMBS.DB",
        "Desktop.ini",
        "x.part-Frag12",
    };
    static const char *const jobs[] = {
        "C#",   "#1",      "#1.txt",  "download",       "writing",
        "part", "x.part1", "x.parts", "x.bak",          "x.lock",
        "x.st", "x.temp",  "tmp.txt", "x.download.csv", "sediments",
    };
    for (size_t i = 0; i < COUNT_OF(side_files); i++)
        assert_true(names_ignored(SETTINGS_DEFAULT_IGNORE, side_files[i]));
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_false(names_ignored(SETTINGS_DEFAULT_IGNORE, jobs[i]));
}

static void fill(char *text, size_t size, struct random *random)
{
    static const char bytes[] = "aAb*?[]\\!-\xc3";
    for (uint32_t i = 0, count = 1 + random_below(random, (uint32_t)size - 1); i < count; i++)
        text[i] = bytes[random_below(random, sizeof bytes - 1)];
}

TEST(the_quick_check_agrees_with_fnmatch)
{
    struct random random = {1};
    for (int i = 0; i < 200000; i++) {
        char pattern[6] = "", name[4] = "";
        fill(pattern, sizeof pattern, &random);
        fill(name, sizeof name, &random);
        assert_int_equal(names_ignored(pattern, name), fnmatch(pattern, name, FNM_CASEFOLD) == 0);
    }
}

TEST(a_name_in_a_sub_folder_keeps_its_folder)
{
    struct label label = names_label(42, "q", "north/week 1/a.txt"), parsed;
    struct path folder = names_folder(label.queue, label.name);
    assert_string_equal(folder.text, "q/north/week 1");
    assert_int_equal(names_parse(folder.text, names_input(&label).text, &parsed), ENTRY_INPUT);
    assert_string_equal(parsed.queue, "q");
    assert_string_equal(parsed.name, label.name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_names_are_those_of_format_1),
        cmocka_unit_test(any_name_survives_the_way_there_and_back),
        cmocka_unit_test(a_name_in_a_sub_folder_keeps_its_folder),
        cmocka_unit_test(other_entries_are_foreign),
        cmocka_unit_test(a_pattern_matches_the_whole_name),
        cmocka_unit_test(side_files_are_ignored_in_any_case_and_jobs_are_not),
        cmocka_unit_test(the_quick_check_agrees_with_fnmatch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
