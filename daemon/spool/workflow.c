#include "spool/workflow.h"

#include "base/buffer.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

static bool take(const char **text, const char *word)
{
    bool found = strncmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

/* In UTC, so that every program that knows the id finds the same name. */
static void add_date(struct buffer *to, uint64_t id)
{
    struct tm day;
    gmtime_r(&(time_t){(time_t)(id / 1000000)}, &day);
    buffer_format(to, "%04d-%02d-%02d", 1900 + day.tm_year, 1 + day.tm_mon, day.tm_mday);
}

/* Returns the rest of the template, which is empty unless it has a brace that means nothing. */
static const char *expand(struct buffer *to, const char *pattern, const char *name, uint64_t id)
{
    const char *dot = strrchr(name, '.');
    while (*pattern) {
        if (take(&pattern, "{name}"))
            buffer_add_text(to, name);
        else if (take(&pattern, "{stem}"))
            buffer_add(to, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
        else if (take(&pattern, "{date}"))
            add_date(to, id);
        else if (take(&pattern, "{id}"))
            buffer_format(to, "%016" PRIu64, id);
        else if (*pattern == '{' || *pattern == '}')
            break;
        else
            buffer_add(to, pattern++, 1);
    }
    return pattern;
}

static bool is_usable(const char *name)
{
    return strlen(name) <= NAMES_LIMIT && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

bool workflow_name_result(const struct workflow *workflow, const struct label *job,
                          struct file_name *result)
{
    SCOPED_BUFFER(name);
    expand(&name, workflow->output, names_base(job->name), job->id);
    bool usable = is_usable(buffer_text(&name));
    if (usable && workflow->output[0])
        memcpy(result->text, name.data, name.size + 1);
    else if (workflow->next[0])
        memccpy(result->text, names_base(job->name), '\0', sizeof result->text);
    else
        *result = names_outcome(job, false);
    return usable;
}

size_t workflow_marked_size(const struct workflow *workflow, const char *name)
{
    size_t ending = strlen(workflow->marker);
    if (ending == 0 || strlen(names_base(name)) <= ending)
        return 0;
    size_t size = strlen(name) - ending;
    return strcmp(name + size, workflow->marker) == 0 ? size : 0;
}

static bool check_template(const char *pattern, struct problem *problem)
{
    SCOPED_BUFFER(name);
    const char *rest = expand(&name, pattern, "a", 0);
    if (*rest)
        return problem_set(problem, "expected {name}, {stem}, {date} or {id}, found '%s'", rest);
    if (!is_usable(buffer_text(&name)))
        return problem_set(problem, "it gives no file name of at most %d bytes", NAMES_LIMIT);
    return true;
}

static bool set_text(char *to, size_t room, const char *value, struct problem *problem)
{
    if (!value[0] || strlen(value) >= room)
        return problem_set(problem, "expected from 1 to %zu bytes", room - 1);
    if (strchr(value, '/'))
        return problem_set(problem, "expected a name without '/', found '%s'", value);
    memcpy(to, value, strlen(value) + 1);
    return true;
}

bool workflow_set(struct workflow *workflow, const char *key, const char *value,
                  struct problem *problem)
{
    if (strcmp(key, "output") == 0)
        return set_text(workflow->output, sizeof workflow->output, value, problem) &&
               check_template(value, problem);
    if (strcmp(key, "next") == 0)
        return set_text(workflow->next, sizeof workflow->next, value, problem);
    if (strcmp(key, "marker") == 0)
        return strpbrk(value, "*?{} \t")
                   ? problem_set(problem, "expected one ending, such as .done, found '%s'", value)
                   : set_text(workflow->marker, sizeof workflow->marker, value, problem);
    workflow->recursive = strcmp(value, "yes") == 0;
    return workflow->recursive || strcmp(value, "no") == 0 ||
           problem_set(problem, "expected yes or no, found '%s'", value);
}
