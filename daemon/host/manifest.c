#include "host/manifest.h"

#include "base/quantity.h"
#include "host/limits.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define FIRST_DESCRIPTOR_SIZE offsetof(struct spoold_plugin, complete)

bool manifest_name_valid(const char *name)
{
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    return name[size] == '\0' && size < MANIFEST_NAME_SIZE && isalnum((unsigned char)name[0]);
}

const struct manifest_option *manifest_find_option(const struct manifest *manifest,
                                                   const char *name)
{
    for (size_t i = 0; i < manifest->option_count; i++)
        if (strcmp(manifest->options[i].name, name) == 0)
            return &manifest->options[i];
    return NULL;
}

static bool parse_choice(const char *choices, const char *text, int64_t *number,
                         struct problem *problem)
{
    const char *choice = choices;
    for (*number = 0; *choice; ++*number) {
        size_t size = strcspn(choice, "|");
        if (size == strlen(text) && strncasecmp(choice, text, size) == 0)
            return true;
        choice += size + (choice[size] == '|');
    }
    return problem_set(problem, "expected one of %s, found '%s'", choices, text);
}

bool manifest_parse_value(const struct manifest_option *option, const char *text, int64_t *number,
                          struct problem *problem)
{
    *number = 0;
    if (strlen(text) >= MANIFEST_TEXT_SIZE)
        return problem_set(problem, "the value is longer than %d bytes", MANIFEST_TEXT_SIZE - 1);
    for (const char *byte = text; *byte; byte++)
        if (iscntrl((unsigned char)*byte))
            return problem_set(problem, "the value '%s' holds a control character", text);

    switch (option->type) {
    case SPOOLD_INTEGER:
        return quantity_parse(QUANTITY_COUNT, text, option->min, option->max, number, problem);
    case SPOOLD_BOOLEAN:
        return parse_choice("no|yes", text, number, problem);
    case SPOOLD_CHOICE:
        return parse_choice(option->choices, text, number, problem);
    case SPOOLD_TEXT:
        return true;
    default:
        return problem_set(problem, "unknown type %u", option->type);
    }
}

/* A queue's section holds its solver's options beside these keys of its own. */
static bool is_queue_setting(const char *name)
{
    return strcmp(name, "solver") == 0 || limits_find(name);
}

bool manifest_check(const struct manifest *manifest, struct problem *problem)
{
    if (!manifest_name_valid(manifest->name))
        return problem_set(problem, "its name '%s' does not match [a-z0-9][a-z0-9_-]*",
                           manifest->name);
    for (size_t i = 0; i < manifest->option_count; i++) {
        const struct manifest_option *option = &manifest->options[i];
        int64_t number;
        if (!manifest_name_valid(option->name))
            return problem_set(problem, "its option '%s' does not match [a-z0-9][a-z0-9_-]*",
                               option->name);
        if (is_queue_setting(option->name) ||
            manifest_find_option(manifest, option->name) != option)
            return problem_set(problem, "the name of its option '%s' is taken", option->name);
        if (!manifest_parse_value(option, option->default_value, &number, problem))
            return problem_prefix(problem, "the default of its option '%s'", option->name);
    }
    return true;
}

static bool copy_text(char *to, size_t room, const char *text, struct problem *problem)
{
    if (!memccpy(to, text ? text : "", '\0', room))
        return problem_set(problem, "'%.40s...' is longer than %zu bytes", text, room - 1);
    return true;
}

#define COPY_TEXT(to, from, field) \
    copy_text((to)->field, sizeof((to)->field), (from)->field, problem)

static bool read_options(struct manifest *manifest, const struct spoold_option *table,
                         struct problem *problem)
{
    for (const struct spoold_option *row = table; row && row->name; row++) {
        if (manifest->option_count == MANIFEST_MAX_OPTIONS)
            return problem_set(problem, "it has more than %d options", MANIFEST_MAX_OPTIONS);
        struct manifest_option *option = &manifest->options[manifest->option_count++];
        *option = (struct manifest_option){.type = row->type, .min = row->min, .max = row->max};
        if (!COPY_TEXT(option, row, name) || !COPY_TEXT(option, row, help) ||
            !COPY_TEXT(option, row, default_value) || !COPY_TEXT(option, row, choices))
            return false;
    }
    return true;
}

/* Only the descriptor has grown within this ABI, so other sizes come from a later header. */
static bool is_known_header(const struct spoold_plugin *plugin)
{
    return (plugin->size == sizeof *plugin || plugin->size == FIRST_DESCRIPTOR_SIZE) &&
           plugin->option_size == sizeof(struct spoold_option) &&
           plugin->value_size == sizeof(struct spoold_value) &&
           plugin->input_size == sizeof(struct spoold_input) &&
           plugin->output_size == sizeof(struct spoold_output);
}

bool manifest_read(struct manifest *manifest, const struct spoold_plugin *plugin,
                   struct problem *problem)
{
    if (plugin->abi != SPOOLD_ABI)
        return problem_set(problem,
                           "it was built for ABI %u, and this spoold has ABI %d; rebuild it",
                           plugin->abi, SPOOLD_ABI);
    if (!is_known_header(plugin))
        return problem_set(problem, "it was built for a later revision of ABI %d; rebuild it",
                           SPOOLD_ABI);
    if (!plugin->process)
        return problem_set(problem, "it has no process function");

    manifest->has_probe = plugin->probe != NULL;
    bool grown = plugin->size > FIRST_DESCRIPTOR_SIZE;
    manifest->has_complete = grown && plugin->complete;
    manifest->has_generate = grown && plugin->generate;
    manifest->reusable = grown && plugin->reusable;
    manifest->option_count = 0;
    return COPY_TEXT(manifest, plugin, name) && COPY_TEXT(manifest, plugin, version) &&
           COPY_TEXT(manifest, plugin, summary) &&
           read_options(manifest, plugin->options, problem) && manifest_check(manifest, problem);
}
