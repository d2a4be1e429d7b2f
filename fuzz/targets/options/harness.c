/* Lines of "key=value", against a table with an option of every type. */
#include "harness/choices.h"
#include "harness/promise.h"
#include "host/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const struct manifest manifest = {
    .name = "any",
    .option_count = 5,
    .options = {
        {.name = "small", .type = SPOOLD_INTEGER, .default_value = "1", .min = -5, .max = 1000},
        {.name = "wide",
         .type = SPOOLD_INTEGER,
         .default_value = "0",
         .min = INT64_MIN,
         .max = INT64_MAX},
        {.name = "flag", .type = SPOOLD_BOOLEAN, .default_value = "no"},
        {.name = "format", .type = SPOOLD_CHOICE, .default_value = "a", .choices = "a|json|js"},
        {.name = "label", .type = SPOOLD_TEXT},
    }};

static bool spells(const struct spoold_value *value, const char *const *words, int64_t count)
{
    return value->number >= 0 && value->number < count &&
           strcasecmp(value->text, words[value->number]) == 0;
}

static void check_values(const struct spoold_value *values)
{
    for (size_t i = 0; i < 2; i++)
        PROMISE(values[i].number >= manifest.options[i].min &&
                    values[i].number <= manifest.options[i].max &&
                    values[i].number == strtoll(values[i].text, NULL, 10),
                "an integer is out of range, or not the one written");
    PROMISE(spells(&values[2], (const char *[]){"no", "yes"}, 2), "a boolean is not as written");
    PROMISE(spells(&values[3], (const char *[]){"a", "json", "js"}, 3),
            "a choice is not as written");
    for (const char *byte = values[4].text; *byte; byte++)
        PROMISE(!iscntrl((unsigned char)*byte), "a text holds a control character");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *lines = choose_text(&(struct choices){data, size}, '\0');
    struct options options;
    struct problem problem;
    problem.text[0] = '\0';
    if (options_parse(&options, &manifest, lines, &problem))
        check_values(options.values);
    else
        PROMISE(problem.text[0], "options were refused without a reason");
    free(lines);
    return 0;
}
