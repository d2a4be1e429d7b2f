/* A plugin's descriptor, and the values of the options that it declares. */
#include "host/options.h"
#include "support/unit.h"

#include "base/memory.h"

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    return spoold_error(output, input->size, "not called");
}

static const struct spoold_option table[] = {
    {.name = "depth", .type = SPOOLD_INTEGER, .default_value = "3", .min = -5, .max = 5},
    {.name = "loud", .type = SPOOLD_BOOLEAN, .default_value = "no"},
    {.name = "hue", .type = SPOOLD_CHOICE, .default_value = "green", .choices = "red|green|blue"},
    {.name = "title", .type = SPOOLD_TEXT},
    {0},
};

SPOOLD_PLUGIN(.name = "sample", .process = process, .options = table);

static void assert_refused(struct spoold_plugin plugin, const char *cause)
{
    struct manifest manifest;
    struct problem problem;
    assert_false(manifest_read(&manifest, &plugin, &problem));
    assert_contains(problem.text, cause);
}

TEST(names)
{
    static const char *const bad[] = {"", "-a", "_a", "A", "a b", "a/b", ".", "\xc3\xa9"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(manifest_name_valid(bad[i]));
    assert_true(manifest_name_valid("0a_b-c"));

    char name[MANIFEST_NAME_SIZE + 1] = "";
    memset(name, 'a', MANIFEST_NAME_SIZE);
    assert_true(manifest_name_valid(name + 1));
    struct spoold_plugin plugin = spoold_plugin;
    plugin.name = name;
    assert_refused(plugin, "longer than 63 bytes");
}

TEST(another_header_is_refused)
{
    struct spoold_plugin plugin = spoold_plugin;
    plugin.option_size += 8;
    assert_refused(plugin, "a later revision");
    plugin.abi++;
    assert_refused(plugin, "built for ABI");
}

TEST(a_bad_table_of_options_is_refused)
{
    static const struct {
        struct spoold_option options[3];
        const char *cause;
    } rows[] = {
        {{{.name = "timeout", .type = SPOOLD_TEXT}}, "'timeout' is taken"},
        {{{.name = "solver", .type = SPOOLD_TEXT}}, "'solver' is taken"},
        {{{.name = "a", .type = SPOOLD_TEXT}, {.name = "a", .type = SPOOLD_TEXT}}, "'a' is taken"},
        {{{.name = "a=b", .type = SPOOLD_TEXT}}, "does not match"},
        {{{.name = "a"}}, "unknown type 0"},
        {{{.name = "a", .type = SPOOLD_INTEGER, .default_value = "1"}}, "the default of"},
        {{{.name = "a", .type = SPOOLD_CHOICE}}, "the default of"},
    };
    struct spoold_plugin plugin = spoold_plugin;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        plugin.options = rows[i].options;
        assert_refused(plugin, rows[i].cause);
    }

    struct spoold_option many[MANIFEST_MAX_OPTIONS + 2] = {0};
    for (size_t i = 0; i <= MANIFEST_MAX_OPTIONS; i++)
        many[i].name = "a";
    plugin.options = many;
    assert_refused(plugin, "more than 32 options");
}

static struct manifest sample(void)
{
    struct manifest manifest;
    struct problem problem;
    assert_true(manifest_read(&manifest, &spoold_plugin, &problem));
    return manifest;
}

TEST(an_option_has_its_last_value_or_its_default)
{
    const struct manifest manifest = sample();
    struct options options;
    struct problem problem;
    assert_true(
        options_parse(&options, &manifest, "depth=5\nloud=YES\ntitle= a=b\ndepth=-5\n", &problem));
    assert_int_equal(options.values[0].number, -5);
    assert_int_equal(options.values[1].number, 1);
    assert_int_equal(options.values[2].number, 1);
    assert_string_equal(options.values[3].text, " a=b");

    assert_true(options_parse(&options, &manifest, "", &problem));
    assert_int_equal(options.values[0].number, 3);
    assert_string_equal(options.values[3].text, "");
}

TEST(a_bad_value_is_refused_and_not_added)
{
    static const char *const rows[][3] = {
        {"depth", "6", "depth: "},
        {"depth", "", "depth: "},
        {"loud", "1", "expected one of no|yes"},
        {"hue", "re", "expected one of red|green|blue"},
        {"hue", "red|green", "expected one of"},
        {"title", "a\ndepth=1", "control character"},
        {"size", "1", "it has depth, loud, hue, title"},
    };
    const struct manifest manifest = sample();
    SCOPED_BUFFER(lines);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct problem problem;
        assert_false(options_add(&lines, &manifest, rows[i][0], rows[i][1], &problem));
        assert_contains(problem.text, rows[i][2]);
    }
    assert_int_equal(lines.size, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names),
        cmocka_unit_test(another_header_is_refused),
        cmocka_unit_test(a_bad_table_of_options_is_refused),
        cmocka_unit_test(an_option_has_its_last_value_or_its_default),
        cmocka_unit_test(a_bad_value_is_refused_and_not_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
