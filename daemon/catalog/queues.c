#include "catalog/queues.h"

#include "base/log.h"
#include "base/memory.h"
#include "host/options.h"

#include <string.h>

/* A probe reads a few kilobytes. One that hangs holds up every file that needs routing. */
#define PROBE_TIMEOUT 2000 /* ms */

bool queues_set_key(struct limits *limits, struct buffer *options, const struct manifest *manifest,
                    const char *key, const char *value, struct problem *problem)
{
    const struct limit_row *limit = limits_find(key);
    return limit ? limits_set(limits, limit, value, problem)
                 : options_add(options, manifest, key, value, problem);
}

static void add_queue(struct queues *queues, const char *name, struct solver *solver,
                      const char *options, struct limits limits)
{
    struct queue_config *queue = &queues->queue[queues->count++];
    memcpy(queue->name, name, strlen(name) + 1);
    queue->config = solver_config_new(solver, options, limits);
    if (solver->manifest.has_probe && strcmp(name, solver->manifest.name) == 0) {
        queue->routed = solver_config_new(solver, options, limits);
        limits.timeout = PROBE_TIMEOUT;
        limits.max_input = limits.max_output = 1;
        queue->probe = solver_config_new(solver, "", limits);
    }
}

static const struct queue_key *solver_key(const struct queue_section *section)
{
    for (size_t i = 0; i < section->key_count; i++)
        if (strcmp(section->keys[i].key, "solver") == 0)
            return &section->keys[i];
    return NULL;
}

/* Leaves the line at fault in *line. */
static bool add_section(struct queues *queues, const struct queue_section *section,
                        struct limits limits, const struct catalog *catalog, unsigned *line,
                        struct problem *problem)
{
    const struct queue_key *named = solver_key(section);
    struct solver *own = catalog_find(catalog, section->name, NULL);
    struct solver *solver = named ? catalog_find(catalog, named->value, problem) : own;
    *line = named ? named->line : section->line;
    if (own && solver != own)
        return problem_set(problem, "the queue '%s' belongs to the solver of that name",
                           section->name);
    if (!solver && catalog->broken_count > 0) {
        log_error("the queue '%s' is closed, since its solver is not loaded", section->name);
        return true;
    }
    if (!solver)
        return named ? false : problem_set(problem, "the queue needs a line 'solver = NAME'");

    SCOPED_BUFFER(options);
    for (size_t i = 0; i < section->key_count; i++) {
        const struct queue_key *key = &section->keys[i];
        *line = key->line;
        if (key != named &&
            !queues_set_key(&limits, &options, &solver->manifest, key->key, key->value, problem))
            return false;
    }
    add_queue(queues, section->name, solver, buffer_text(&options), limits);
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct queue_config *)a)->name, ((const struct queue_config *)b)->name);
}

struct queues *queues_make(const struct settings *settings, const struct catalog *catalog,
                           struct problem *problem)
{
    size_t most = settings->queue_count + catalog->solver_count;
    struct queues *queues =
        queues_hold(memory_zeroed(sizeof *queues + most * sizeof(struct queue_config)));
    for (size_t i = 0; i < settings->queue_count; i++) {
        unsigned line;
        if (!add_section(queues, &settings->queues[i], settings->limits, catalog, &line, problem)) {
            problem_prefix(problem, "%s:%u", settings->file, line);
            queues_release(queues);
            return NULL;
        }
    }
    for (size_t i = 0; i < catalog->solver_count; i++) {
        struct solver *solver = catalog->solvers[i];
        if (!queues_find(queues, solver->manifest.name))
            add_queue(queues, solver->manifest.name, solver, "", settings->limits);
    }
    qsort(queues->queue, queues->count, sizeof(struct queue_config), by_name);
    return queues;
}

struct queues *queues_hold(struct queues *queues)
{
    queues->references++;
    return queues;
}

void queues_release(struct queues *queues)
{
    if (!queues || --queues->references > 0)
        return;
    for (size_t i = 0; i < queues->count; i++) {
        solver_config_release(queues->queue[i].config);
        solver_config_release(queues->queue[i].probe);
        solver_config_release(queues->queue[i].routed);
    }
    free(queues);
}

const struct queue_config *queues_find(const struct queues *queues, const char *name)
{
    for (size_t i = 0; i < queues->count; i++)
        if (strcmp(queues->queue[i].name, name) == 0)
            return &queues->queue[i];
    return NULL;
}
