#include "catalog/catalog.h"

#include "pool/worker.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#define AT_ONCE 16

/* One plugin being asked. An empty path asks a worker only to prove the sandbox. */
struct candidate {
    struct loader *loader;
    struct worker *worker;
    struct solver solver;
    struct problem problem; /* Empty if it answered. */
};

struct loader {
    uv_idle_t stepper;
    const struct layout *layout;
    catalog_loaded *loaded;
    void *context;
    struct candidate *candidates;
    size_t count, started, finished;
    bool has_landlock;
    struct problem problem;
};

const struct solver *catalog_find(const struct catalog *catalog, const char *name,
                                  struct problem *problem)
{
    SCOPED_BUFFER(names);
    for (size_t i = 0; i < catalog->solver_count; i++) {
        if (strcmp(catalog->solvers[i].manifest.name, name) == 0)
            return &catalog->solvers[i];
        buffer_format(&names, "%s%s", i > 0 ? ", " : "", catalog->solvers[i].manifest.name);
    }
    if (problem)
        problem_set(problem, "no solver is named '%s'; the solvers are: %s", name,
                    buffer_text(&names));
    return NULL;
}

void catalog_free(struct catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->solver_count; i++)
        free(catalog->solvers[i].path);
    free(catalog->solvers);
    free(catalog->complaints);
    free(catalog);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct solver *)a)->manifest.name,
                  ((const struct solver *)b)->manifest.name);
}

static struct catalog *compile(struct loader *loader)
{
    struct catalog *catalog = memory_zeroed(sizeof *catalog);
    catalog->solvers = memory_resize(NULL, loader->count, sizeof *catalog->solvers);
    catalog->complaints = memory_resize(NULL, loader->count, sizeof *catalog->complaints);
    catalog->has_landlock = loader->has_landlock;

    for (struct candidate *candidate = loader->candidates + 1;
         candidate < loader->candidates + loader->count; candidate++) {
        const char *name = candidate->solver.manifest.name;
        const struct solver *earlier = catalog_find(catalog, name, NULL);
        if (earlier)
            problem_set(&candidate->problem, "its name '%s' is taken by %s", name, earlier->path);
        if (candidate->problem.text[0]) {
            problem_prefix(&candidate->problem, "cannot load %s", candidate->solver.path);
            catalog->complaints[catalog->complaint_count++] = candidate->problem;
        } else {
            catalog->solvers[catalog->solver_count++] = candidate->solver;
            candidate->solver.path = NULL;
        }
    }
    qsort(catalog->solvers, catalog->solver_count, sizeof *catalog->solvers, by_name);
    return catalog;
}

static void conclude(uv_handle_t *stepper)
{
    struct loader *loader = stepper->data;
    const struct problem *sandbox = &loader->candidates[0].problem;
    if (sandbox->text[0])
        problem_set(&loader->problem, "no plugin runs without its sandbox: %s", sandbox->text);
    loader->loaded(loader->context, loader->problem.text[0] ? NULL : compile(loader),
                   &loader->problem);

    for (size_t i = 0; i < loader->count; i++)
        free(loader->candidates[i].solver.path);
    free(loader->candidates);
    free(loader);
}

static void step(uv_idle_t *stepper);

static void finish(struct candidate *candidate)
{
    candidate->loader->finished++;
    uv_idle_start(&candidate->loader->stepper, step);
}

static void on_greeted(void *owner, const struct greeting *greeting)
{
    struct candidate *candidate = owner;
    candidate->solver.manifest = greeting->manifest;
    if (candidate == candidate->loader->candidates)
        candidate->loader->has_landlock = greeting->has_landlock;
    worker_stop(candidate->worker);
    finish(candidate);
}

static void on_ended(void *owner, bool lost, const char *cause)
{
    (void)lost;
    struct candidate *candidate = owner;
    problem_set(&candidate->problem, "%s", cause[0] ? cause : "it gave no reason");
    finish(candidate);
}

static void ask(struct loader *loader, struct candidate *candidate)
{
    static const struct worker_events events = {.greeted = on_greeted, .ended = on_ended};
    struct limits limits = limits_default();
    limits.max_input = limits.max_output = 1;
    struct solver_config *config = solver_config_new(candidate->solver.path, NULL, "", limits);
    /* Failing to start a worker is the machine's fault, and says nothing of the plugin. */
    candidate->worker = worker_start(loader->stepper.loop, loader->layout->worker, config, &events,
                                     candidate, &loader->problem);
    solver_config_release(config);
    if (!candidate->worker)
        finish(candidate);
}

static void step(uv_idle_t *stepper)
{
    struct loader *loader = stepper->data;
    uv_idle_stop(stepper);
    if (loader->finished == loader->count)
        uv_close((uv_handle_t *)stepper, conclude);
    while (loader->started < loader->count && loader->started - loader->finished < AT_ONCE)
        ask(loader, &loader->candidates[loader->started++]);
}

/* Takes over `path`. */
static void add_candidate(struct loader *loader, char *path)
{
    loader->candidates =
        memory_resize(loader->candidates, loader->count + 1, sizeof(struct candidate));
    loader->candidates[loader->count] = (struct candidate){.loader = loader};
    loader->candidates[loader->count++].solver.path = path;
}

static int is_plugin(const struct dirent *entry)
{
    return fnmatch("*.so", entry->d_name, FNM_PERIOD) == 0;
}

/* Leaves the folder's real path in `real`. It is skipped if that is `done`. */
static void add_folder(struct loader *loader, const char *folder, char real[static PATH_MAX],
                       const char *done)
{
    struct dirent **entries;
    int count = realpath(folder, real) ? scandir(real, &entries, is_plugin, alphasort) : -1;
    if (count < 0) {
        problem_set(&loader->problem, "cannot read the plugin folder %s: %s", folder,
                    strerror(errno));
        return;
    }
    for (int i = 0; i < count; i++) {
        if (strcmp(real, done) != 0)
            add_candidate(loader, memory_format("%s/%s", real, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}

/* The first candidate is the sandbox's own. Add the others before the loop runs. */
static struct loader *start_loader(uv_loop_t *loop, const struct layout *layout,
                                   catalog_loaded *loaded, void *context)
{
    struct loader *loader = memory_zeroed(sizeof *loader);
    *loader = (struct loader){.layout = layout, .loaded = loaded, .context = context};
    add_candidate(loader, memory_string(""));
    uv_idle_init(loop, &loader->stepper);
    loader->stepper.data = loader;
    uv_idle_start(&loader->stepper, step);
    return loader;
}

void catalog_load(uv_loop_t *loop, const struct layout *layout, const char *folder,
                  catalog_loaded *loaded, void *context)
{
    struct loader *loader = start_loader(loop, layout, loaded, context);
    char bundled[PATH_MAX] = "", added[PATH_MAX];
    add_folder(loader, layout->plugins, bundled, "");
    if (folder)
        add_folder(loader, folder, added, bundled);
}

struct waiter {
    struct catalog *catalog;
    struct problem *problem;
};

static void on_loaded_now(void *context, struct catalog *catalog, const struct problem *problem)
{
    struct waiter *waiter = context;
    waiter->catalog = catalog;
    *waiter->problem = *problem;
}

struct catalog *catalog_load_now(uv_loop_t *loop, const struct layout *layout, const char *folder,
                                 struct problem *problem)
{
    struct waiter waiter = {.problem = problem};
    catalog_load(loop, layout, folder, on_loaded_now, &waiter);
    uv_run(loop, UV_RUN_DEFAULT);
    return waiter.catalog;
}

struct catalog *catalog_load_bundled_now(uv_loop_t *loop, const struct layout *layout,
                                         const char *name)
{
    if (!manifest_name_valid(name))
        return NULL;
    struct problem ignored;
    struct waiter waiter = {.problem = &ignored};
    struct loader *loader = start_loader(loop, layout, on_loaded_now, &waiter);
    loader->started = loader->finished = 1; /* A plugin that loads has proved the sandbox. */
    add_candidate(loader, memory_format("%s/%s.so", layout->plugins, name));
    uv_run(loop, UV_RUN_DEFAULT);
    if (waiter.catalog && catalog_find(waiter.catalog, name, NULL))
        return waiter.catalog;
    catalog_free(waiter.catalog);
    return NULL;
}
