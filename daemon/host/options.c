#include "host/options.h"

#include <stdio.h>
#include <string.h>

static void report_unknown(const struct manifest *manifest, const char *key,
                           struct problem *problem)
{
    SCOPED_BUFFER(known);
    for (size_t i = 0; i < manifest->option_count; i++)
        buffer_format(&known, "%s%s", i > 0 ? ", " : "", manifest->options[i].name);
    problem_set(problem, "%s has no option '%s'; it has %s", manifest->name, key,
                known.size > 0 ? buffer_text(&known) : "none");
}

static bool assign(struct options *options, const struct manifest *manifest, const char *key,
                   const char *text, struct problem *problem)
{
    const struct manifest_option *option = manifest_find_option(manifest, key);
    if (!option) {
        report_unknown(manifest, key, problem);
        return false;
    }
    ptrdiff_t row = option - manifest->options;
    if (!manifest_parse_value(option, text, &options->values[row].number, problem))
        return problem_prefix(problem, "%s", key);
    snprintf(options->texts[row], sizeof options->texts[row], "%s", text);
    options->values[row].text = options->texts[row];
    return true;
}

bool options_add(struct buffer *lines, const struct manifest *manifest, const char *key,
                 const char *value, struct problem *problem)
{
    struct options trial;
    if (!assign(&trial, manifest, key, value, problem))
        return false;
    buffer_format(lines, "%s=%s\n", key, value);
    if (lines->size > OPTIONS_MAX_SIZE)
        return problem_set(problem, "the options take more than %zu bytes", OPTIONS_MAX_SIZE);
    return true;
}

bool options_parse(struct options *options, const struct manifest *manifest, const char *lines,
                   struct problem *problem)
{
    for (size_t i = 0; i < manifest->option_count; i++) {
        const struct manifest_option *option = &manifest->options[i];
        if (!assign(options, manifest, option->name, option->default_value, problem))
            return false;
    }

    /* Not on the heap, which in a worker an earlier job may have used up. */
    char copy[OPTIONS_MAX_SIZE + 1], *rest = copy;
    if (!memccpy(copy, lines, '\0', sizeof copy))
        return problem_set(problem, "the options take more than %zu bytes", OPTIONS_MAX_SIZE);
    for (char *line; (line = strtok_r(rest, "\n", &rest));) {
        const char *key = strsep(&line, "=");
        if (!line)
            return problem_set(problem, "expected KEY=VALUE, found '%s'", key);
        if (!assign(options, manifest, key, line, problem))
            return false;
    }
    return true;
}
