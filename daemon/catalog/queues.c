#include "catalog/queues.h"

#include "base/memory.h"
#include "host/options.h"

#include <stdlib.h>
#include <string.h>

/* Before a key, says that it is the queue's and no solver's option. */
#define OWN_PREFIX "queue."

#define RESUME_WAIT_IN_SETTLES 15
#define MAX_PRIORITY 1000000
#define MAX_WORKERS 1000000

#define QUEUE(field) \
    .section = "queue", .key = #field, .offset = offsetof(struct queue_config, field)

#define WORKFLOW(name) .section = "queue", .key = #name, .kind = SETTING_TEXT

const struct setting_row queue_rows[] = {
    {WORKFLOW(recursive)},
    {WORKFLOW(marker)},
    {WORKFLOW(output)},
    {WORKFLOW(next)},
    {QUEUE(settle), .quantity = QUANTITY_DURATION, .max = SETTINGS_DAY},
    {QUEUE(resume_wait), .quantity = QUANTITY_DURATION, .max = 15 * SETTINGS_DAY},
    {QUEUE(keep), .quantity = QUANTITY_DURATION, .min = 1000, .max = SETTINGS_MAX_KEEP},
    {QUEUE(priority), .quantity = QUANTITY_COUNT, .min = -MAX_PRIORITY, .max = MAX_PRIORITY},
    {QUEUE(workers), .quantity = QUANTITY_COUNT, .min = 1, .max = MAX_WORKERS},
    {0},
};

/* A queue whose keys are being set. */
struct draft {
    struct queue_config config;
    struct solver *solver;
    struct limits limits;
    struct buffer options;
};

bool queues_set_key(struct limits *limits, struct buffer *options, const struct manifest *manifest,
                    const char *key, const char *value, struct problem *problem)
{
    const struct limit_row *limit = limits_find(key);
    return limit ? limits_set(limits, limit, value, problem)
                 : options_add(options, manifest, key, value, problem);
}

static const char *without_prefix(const char *key)
{
    return strncmp(key, OWN_PREFIX, strlen(OWN_PREFIX)) == 0 ? key + strlen(OWN_PREFIX) : key;
}

static const struct queue_key *find_key(const struct queue_section *section, const char *name)
{
    for (size_t i = 0; i < section->key_count; i++)
        if (strcmp(section->keys[i].key, name) == 0)
            return &section->keys[i];
    return NULL;
}

static bool set_row(struct queue_config *config, const struct setting_row *row, const char *value,
                    struct problem *problem)
{
    if (row->kind != SETTING_TEXT)
        return settings_set_row(config, row, NULL, value, problem);
    char *text = NULL;
    bool valid = settings_set_row(&text, row, NULL, value, problem) &&
                 (workflow_set(&config->workflow, row->key, text, problem) ||
                  problem_prefix(problem, "%s", row->key));
    free(text);
    return valid;
}

/* A solver's option comes first, so that a new key of a queue never takes a name from a plugin. */
static bool set_key(struct draft *draft, const struct queue_section *section,
                    const struct queue_key *key, struct problem *problem)
{
    const struct manifest *manifest = &draft->solver->manifest;
    const char *name = without_prefix(key->key);
    bool is_option = manifest_find_option(manifest, name), prefixed = name != key->key;
    if (prefixed && !is_option && find_key(section, name))
        return problem_set(problem, "'%s' is set twice", name);
    if (strcmp(name, "solver") == 0)
        return true;
    for (const struct setting_row *row = queue_rows; row->key && (prefixed || !is_option); row++)
        if (strcmp(row->key, name) == 0)
            return set_row(&draft->config, row, key->value, problem);
    if (prefixed && !limits_find(name))
        return problem_set(problem, "a queue has no key '%s'", name);
    return queues_set_key(&draft->limits, &draft->options, manifest, name, key->value, problem);
}

static struct draft start_draft(const struct settings *settings, const char *name,
                                struct solver *solver)
{
    struct draft draft = {
        .config = {.settle = settings->settle,
                   .resume_wait = settings->resume_wait,
                   .keep = settings->keep},
        .solver = solver,
        .limits = settings->limits,
    };
    memcpy(draft.config.name, name, strlen(name) + 1);
    return draft;
}

/* Uses the draft up. `broken` is the plugin that the queue waits for, or NULL. */
static struct queue_config finish_draft(struct draft *draft, const struct broken_plugin *broken)
{
    struct queue_config config = draft->config;
    if (config.resume_wait == SETTING_UNSET)
        config.resume_wait = RESUME_WAIT_IN_SETTLES * config.settle;
    config.max_input = (uint64_t)draft->limits.max_input;
    if (draft->solver)
        config.solver =
            solver_config_new(draft->solver, buffer_text(&draft->options), draft->limits);
    if (broken)
        config.problem = memory_string(broken->problem.text);
    buffer_free(&draft->options);
    return config;
}

static const struct broken_plugin *find_broken(const struct catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->broken_count; i++)
        if (strcmp(catalog->broken[i].name, name) == 0)
            return &catalog->broken[i];
    return NULL;
}

/* Leaves the line at fault in *line. */
static bool add_section(struct queues *queues, const struct queue_section *section,
                        const struct settings *settings, const struct catalog *catalog,
                        unsigned *line, struct problem *problem)
{
    const struct queue_key *named = find_key(section, "solver");
    named = named ? named : find_key(section, OWN_PREFIX "solver");
    const char *wanted = named ? named->value : section->name;
    struct solver *solver = catalog_find(catalog, wanted, problem);
    const struct broken_plugin *broken = solver ? NULL : find_broken(catalog, wanted);
    *line = named ? named->line : section->line;
    if (strcmp(wanted, section->name) != 0 && catalog_find(catalog, section->name, NULL))
        return problem_set(problem, "the queue '%s' belongs to the solver of that name",
                           section->name);
    if (!solver && !broken)
        return named ? false : problem_set(problem, "the queue needs a line 'solver = NAME'");

    /* Without the solver, no key can be told from one of its options. */
    struct draft draft = start_draft(settings, section->name, solver);
    bool valid = true;
    for (size_t i = 0; solver && valid && i < section->key_count; i++) {
        *line = section->keys[i].line;
        valid = set_key(&draft, section, &section->keys[i], problem);
    }
    queues->queue[queues->count++] = finish_draft(&draft, broken);
    return valid;
}

static void add_own_queue(struct queues *queues, const struct settings *settings, const char *name,
                          struct solver *solver, const struct broken_plugin *broken)
{
    if (queues_find(queues, name))
        return;
    struct draft draft = start_draft(settings, name, solver);
    queues->queue[queues->count++] = finish_draft(&draft, broken);
}

/* A file in in/ itself must not go to a weaker claimant because the stronger cannot be asked. */
static void make_root(struct queues *queues, const struct settings *settings,
                      const struct catalog *catalog)
{
    const struct broken_plugin *missed = NULL;
    for (const struct broken_plugin *broken = catalog->broken;
         broken < catalog->broken + catalog->broken_count; broken++)
        if (broken->had_probe && !catalog_find(catalog, broken->name, NULL))
            missed = broken;
    struct draft draft = start_draft(settings, "", NULL);
    queues->root = finish_draft(&draft, missed);

    queues->probed = memory_resize(NULL, catalog->solver_count, sizeof(struct queue_config *));
    for (size_t i = 0; i < catalog->solver_count; i++) {
        const struct queue_config *own = queues_find(queues, catalog->solvers[i]->manifest.name);
        if (!own->solver->has_probe)
            continue;
        if (queues->probed_count == 0 || own->max_input > queues->root.max_input)
            queues->root.max_input = own->max_input;
        queues->probed[queues->probed_count++] = own;
    }
}

/* A job of a recursive queue takes its sub-folder along the chain, and `retry` may put it back into
 * in/ at any step. So the queues that follow are recursive too. */
static bool follow_chain(struct queues *queues, const struct queue_config *first,
                         struct problem *problem)
{
    SCOPED_BUFFER(chain);
    const struct queue_config *step = first;
    /* A circle that only lies ahead, or a later queue that is unknown, is another line's fault. */
    for (size_t i = 0; i < queues->count && step->workflow.next[0]; i++) {
        const struct queue_config *next = queues_find(queues, step->workflow.next);
        buffer_format(&chain, "%s -> ", step->name);
        if (!next)
            return step != first ||
                   problem_set(problem, "next: there is no queue '%s'", step->workflow.next);
        if (next == first)
            return problem_set(problem, "next: the chain is a circle: %s%s", buffer_text(&chain),
                               first->name);
        queues->queue[next - queues->queue].workflow.recursive |= first->workflow.recursive;
        step = next;
    }
    return true;
}

static bool follow_chains(struct queues *queues, const struct settings *settings,
                          struct problem *problem)
{
    for (size_t i = 0; i < settings->queue_count; i++) {
        const struct queue_section *section = &settings->queues[i];
        if (follow_chain(queues, queues_find(queues, section->name), problem))
            continue;
        const struct queue_key *key = find_key(section, OWN_PREFIX "next");
        key = key ? key : find_key(section, "next");
        return problem_prefix(problem, "%s:%u", settings->file, key ? key->line : section->line);
    }
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct queue_config *)a)->name, ((const struct queue_config *)b)->name);
}

struct queues *queues_make(const struct settings *settings, const struct catalog *catalog,
                           struct problem *problem)
{
    size_t most = settings->queue_count + catalog->solver_count + catalog->broken_count;
    struct queues *queues =
        queues_hold(memory_zeroed(sizeof *queues + most * sizeof(struct queue_config)));
    for (size_t i = 0; i < settings->queue_count; i++) {
        unsigned line;
        if (!add_section(queues, &settings->queues[i], settings, catalog, &line, problem)) {
            problem_prefix(problem, "%s:%u", settings->file, line);
            queues_release(queues);
            return NULL;
        }
    }
    for (size_t i = 0; i < catalog->solver_count; i++)
        add_own_queue(queues, settings, catalog->solvers[i]->manifest.name, catalog->solvers[i],
                      NULL);
    for (size_t i = 0; i < catalog->broken_count; i++)
        if (catalog->broken[i].known)
            add_own_queue(queues, settings, catalog->broken[i].name, NULL, &catalog->broken[i]);
    qsort(queues->queue, queues->count, sizeof(struct queue_config), by_name);
    make_root(queues, settings, catalog);
    if (follow_chains(queues, settings, problem))
        return queues;
    queues_release(queues);
    return NULL;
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
    for (size_t i = 0; i < queues->count; i++)
        queue_config_free(&queues->queue[i]);
    queue_config_free(&queues->root);
    free(queues->probed);
    free(queues);
}

const struct queue_config *queues_find(const struct queues *queues, const char *name)
{
    for (size_t i = 0; i < queues->count; i++)
        if (strcmp(queues->queue[i].name, name) == 0)
            return &queues->queue[i];
    return NULL;
}

struct queue_config queue_config_copy(const struct queue_config *config)
{
    struct queue_config copy = *config;
    if (config->solver)
        solver_config_hold(config->solver);
    if (config->problem)
        copy.problem = memory_string(config->problem);
    return copy;
}

void queue_config_free(struct queue_config *config)
{
    solver_config_release(config->solver);
    free(config->problem);
}
