#include "settings/settings.h"

#include "base/memory.h"
#include "settings/syntax.h"

#include <sched.h>
#include <string.h>

#define SPOOLD(field) .section = "spoold", .key = #field, .offset = offsetof(struct settings, field)
#define CLUSTER(field) \
    .section = "cluster", .key = #field, .offset = offsetof(struct settings, cluster.field)

const struct setting_row setting_rows[] = {
    {SPOOLD(spool), .default_value = SETTINGS_DEFAULT_SPOOL, .kind = SETTING_PATH},
    {SPOOLD(plugins), .kind = SETTING_PATH},
    {SPOOLD(metrics), .kind = SETTING_PATH},
    {SPOOLD(ignore), .default_value = SETTINGS_DEFAULT_IGNORE, .kind = SETTING_PATTERNS},
    {SPOOLD(workers), .quantity = QUANTITY_COUNT, .max = 1024},
    {SPOOLD(settle), .default_value = "1s", .quantity = QUANTITY_DURATION, .max = SETTINGS_DAY},
    {SPOOLD(resume_wait), .quantity = QUANTITY_DURATION, .max = 15 * SETTINGS_DAY},
    {SPOOLD(keep), .quantity = QUANTITY_DURATION, .min = 1000, .max = SETTINGS_MAX_KEEP},
    {SPOOLD(rescan), .default_value = "5s", .quantity = QUANTITY_DURATION, .min = 10,
     .max = SETTINGS_DAY},
    {CLUSTER(url), .kind = SETTING_TEXT},
    {CLUSTER(token_file), .kind = SETTING_PATH},
    {CLUSTER(credentials_file), .kind = SETTING_PATH},
    {CLUSTER(ca_file), .kind = SETTING_PATH},
    {CLUSTER(certificate_file), .kind = SETTING_PATH},
    {CLUSTER(key_file), .kind = SETTING_PATH},
    {CLUSTER(lease), .default_value = "10s", .quantity = QUANTITY_DURATION, .min = 2000,
     .max = SETTINGS_DAY},
    {0},
};

static void *field(void *fields, const struct setting_row *row)
{
    return (char *)fields + row->offset;
}

static char *resolve_path(const char *file, const char *path)
{
    const char *slash = file && path[0] != '/' ? strrchr(file, '/') : NULL;
    return slash ? memory_format("%.*s/%s", (int)(slash - file), file, path) : memory_string(path);
}

/* Taken as they stand, these would name another folder, or match no file, in silence. The value is
 * not shown, since a URL may hold a secret. */
static bool check_text(enum setting_kind kind, const char *value, struct problem *problem)
{
    if (syntax_is_quote(value))
        return problem_set(problem, "values take no quotes, even with blanks in them");
    /* Other odd blanks, such as U+3000, are at home in the names of folders. */
    if ((kind != SETTING_PATH || strstr(value, "\u00a0")) &&
        !syntax_check_visible(value, strlen(value), problem))
        return false;
    if (kind == SETTING_PATH && value[0] == '\0')
        return problem_set(problem, "expected a path, found nothing");
    if (kind == SETTING_PATH && (value[0] == '~' || value[0] == '$'))
        return problem_set(problem, "'%c' is not expanded; write the path in full", value[0]);
    return kind != SETTING_PATTERNS || syntax_check_patterns(value, problem);
}

static bool set_row(void *fields, const struct setting_row *row, const char *file,
                    const char *value, struct problem *problem)
{
    if (!check_text(row->kind, value, problem))
        return false;
    if (row->kind == SETTING_QUANTITY)
        return quantity_parse(row->quantity, value, row->min, row->max, field(fields, row),
                              problem);

    char **text = field(fields, row);
    free(*text);
    *text = row->kind == SETTING_PATH ? resolve_path(file, value) : memory_string(value);
    return true;
}

bool settings_set_row(void *fields, const struct setting_row *row, const char *file,
                      const char *value, struct problem *problem)
{
    return set_row(fields, row, file, value, problem) || problem_prefix(problem, "%s", row->key);
}

/* With one to spare, a quick job need not wait while another queue has every processor. */
size_t settings_worker_limit(const struct settings *settings)
{
    return (size_t)settings->workers + !settings->has_workers;
}

static int64_t count_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

struct settings *settings_default(void)
{
    struct settings *settings = memory_zeroed(sizeof *settings);
    settings->limits = limits_default();
    settings->workers = count_processors();
    settings->resume_wait = SETTING_UNSET;
    for (const struct setting_row *row = setting_rows; row->key; row++)
        if (row->default_value)
            set_row(settings, row, NULL, row->default_value, &(struct problem){0});
    return settings;
}

void settings_free(struct settings *settings)
{
    if (!settings)
        return;
    for (const struct setting_row *row = setting_rows; row->key; row++)
        if (row->kind != SETTING_QUANTITY)
            free(*(char **)field(settings, row));
    for (size_t i = 0; i < settings->queue_count; i++) {
        struct queue_section *queue = &settings->queues[i];
        for (size_t k = 0; k < queue->key_count; k++) {
            free(queue->keys[k].key);
            free(queue->keys[k].value);
        }
        free(queue->keys);
    }
    free(settings->queues);
    free(settings->programs);
    free(settings->file);
    free(settings);
}

bool settings_set(struct settings *settings, const char *section, const char *key,
                  const char *value, struct problem *problem)
{
    const struct limit_row *limit = limits_find(key);
    const char *home = limit ? "spoold" : NULL;
    if (limit && strcmp(section, home) == 0)
        return (check_text(SETTING_QUANTITY, value, problem) ||
                problem_prefix(problem, "%s", key)) &&
               limits_set(&settings->limits, limit, value, problem);
    for (const struct setting_row *row = setting_rows; row->key; row++) {
        if (strcmp(row->key, key) != 0)
            continue;
        home = row->section;
        settings->has_workers |= field(settings, row) == &settings->workers;
        if (strcmp(section, home) == 0)
            return settings_set_row(settings, row, settings->file, value, problem);
    }
    return home ? problem_set(problem, "'%s' belongs in [%s], not in [%s]", key, home, section)
                : problem_set(problem, "unknown key '%s' in [%s]", key, section);
}
