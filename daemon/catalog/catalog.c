#include "catalog/catalog.h"

#include "base/log.h"
#include "base/memory.h"
#include "catalog/sealed_copy.h"
#include "host/ownership.h"
#include "pool/worker.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#define AT_ONCE 16
#define RETRY_DELAY 10  /* ms */
#define MAX_RETRIES 100 /* With no worker of ours running, which could have made room. */

/* One plugin or program being asked. An empty path asks a worker only to prove the sandbox. */
struct candidate {
    struct catalog_loader *loader;
    struct worker *worker; /* While it is being asked. */
    struct solver *solver;
    bool finished;
    struct problem problem; /* Empty if it answered. */
};

struct catalog_loader {
    uv_timer_t stepper;
    const struct layout *layout;
    const struct settings *settings; /* NULL for a bundled solver alone. */
    const struct catalog *previous;
    catalog_loaded *loaded;
    void *context;
    struct candidate *candidates;
    size_t count, running, at_once;
    unsigned retries;
    bool has_landlock;
    struct words hidden;
    struct problem problem;
};

struct solver *catalog_find(const struct catalog *catalog, const char *name,
                            struct problem *problem)
{
    SCOPED_BUFFER(names);
    for (size_t i = 0; i < catalog->solver_count; i++) {
        if (strcmp(catalog->solvers[i]->manifest.name, name) == 0)
            return catalog->solvers[i];
        buffer_format(&names, "%s%s", i > 0 ? ", " : "", catalog->solvers[i]->manifest.name);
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
        solver_release(catalog->solvers[i]);
    for (size_t i = 0; i < catalog->broken_count; i++)
        free(catalog->broken[i].path);
    free(catalog->solvers);
    free(catalog->broken);
    free(catalog);
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(struct solver *const *)a)->manifest.name,
                  (*(struct solver *const *)b)->manifest.name);
}

static void add_solver(struct catalog *catalog, struct candidate *candidate)
{
    const char *name = candidate->solver->manifest.name;
    const struct solver *earlier = catalog_find(catalog, name, NULL);
    if (earlier)
        problem_set(&candidate->problem, "its name '%s' is taken by %s", name, earlier->path);
    else
        catalog->solvers[catalog->solver_count++] = solver_hold(candidate->solver);
}

/* Each new worker looks for a missing program again, so its jobs start once it is installed. */
static void add_program(struct catalog *catalog, const struct candidate *candidate)
{
    struct solver *solver = candidate->solver;
    if (candidate->problem.text[0]) {
        log_error("the solver %s cannot run %s: %s", solver->manifest.name, solver->path,
                  candidate->problem.text);
        catalog->unusable_count++;
    }
    catalog->solvers[catalog->solver_count++] = solver_hold(solver);
}

static void add_broken(struct catalog *catalog, struct candidate *candidate,
                       const struct catalog *previous)
{
    const char *path = candidate->solver->path;
    problem_prefix(&candidate->problem, "cannot load %s", path);
    for (size_t i = 0; previous && i < previous->solver_count; i++) {
        struct solver *working = previous->solvers[i];
        if (strcmp(working->path, path) == 0 &&
            !catalog_find(catalog, working->manifest.name, NULL)) {
            log_error("%s; the solver %s stays as it was", candidate->problem.text,
                      working->manifest.name);
            catalog->solvers[catalog->solver_count++] = solver_hold(working);
            return;
        }
    }
    struct broken_plugin *broken = &catalog->broken[catalog->broken_count++];
    *broken = (struct broken_plugin){.path = memory_string(path), .problem = candidate->problem};
    const char *file = basename(path);
    snprintf(broken->name, sizeof broken->name, "%.*s", (int)(strlen(file) - strlen(".so")), file);
}

static struct catalog *compile(struct catalog_loader *loader)
{
    struct catalog *catalog = memory_zeroed(sizeof *catalog);
    catalog->solvers = memory_resize(NULL, loader->count, sizeof(struct solver *));
    catalog->broken = memory_resize(NULL, loader->count, sizeof *catalog->broken);
    catalog->has_landlock = loader->has_landlock;

    for (size_t i = 1; i < loader->count; i++)
        if (loader->candidates[i].solver->program)
            add_program(catalog, &loader->candidates[i]);
        else if (!loader->candidates[i].problem.text[0])
            add_solver(catalog, &loader->candidates[i]);
    for (size_t i = 1; i < loader->count; i++)
        if (loader->candidates[i].problem.text[0] && !loader->candidates[i].solver->program)
            add_broken(catalog, &loader->candidates[i], loader->previous);
    qsort(catalog->solvers, catalog->solver_count, sizeof(struct solver *), by_name);
    return catalog;
}

static void check_program_names(struct catalog_loader *loader)
{
    const struct settings *settings = loader->settings;
    for (size_t i = 0; settings && i < settings->program_count; i++) {
        for (size_t k = 1; k < loader->count && !loader->problem.text[0]; k++) {
            const struct solver *other = loader->candidates[k].solver;
            if (!other->program && strcmp(other->manifest.name, settings->programs[i].name) == 0)
                problem_set(&loader->problem, "%s:%u: the name '%s' is taken by %s", settings->file,
                            settings->programs[i].line, other->manifest.name, other->path);
        }
    }
}

static void conclude(uv_handle_t *stepper)
{
    struct catalog_loader *loader = stepper->data;
    const struct problem *sandbox = &loader->candidates[0].problem;
    if (sandbox->text[0])
        problem_set(&loader->problem, "no plugin runs without its sandbox: %s", sandbox->text);
    check_program_names(loader);
    struct catalog *catalog = loader->problem.text[0] ? NULL : compile(loader);
    /* A solver that is kept from before must not see the new secrets either. */
    for (size_t i = 0; catalog && i < catalog->solver_count; i++)
        catalog->solvers[i]->hidden = loader->hidden;
    loader->loaded(loader->context, catalog, &loader->problem);

    for (size_t i = 0; i < loader->count; i++)
        solver_release(loader->candidates[i].solver);
    free(loader->candidates);
    free(loader);
}

static void end_loading(struct catalog_loader *loader)
{
    if (uv_is_closing((uv_handle_t *)&loader->stepper))
        return;
    for (size_t i = 0; i < loader->count; i++)
        if (loader->candidates[i].worker)
            worker_stop(loader->candidates[i].worker);
    uv_close((uv_handle_t *)&loader->stepper, conclude);
}

void catalog_cancel(struct catalog_loader *loader)
{
    problem_set(&loader->problem, "the loading was cancelled");
    end_loading(loader);
}

static void step(uv_timer_t *stepper);

static void finish(struct candidate *candidate)
{
    candidate->loader->running -= candidate->worker != NULL;
    candidate->worker = NULL;
    candidate->finished = true;
    candidate->loader->retries = 0;
    uv_timer_start(&candidate->loader->stepper, step, 0, 0);
}

/* A worker that is running will make room when it ends, and one that has ended soon will. */
static void wait_for_room(struct catalog_loader *loader, const char *shortage)
{
    loader->at_once = 1;
    if (loader->running > 0)
        return;
    if (loader->retries++ < MAX_RETRIES) {
        uv_timer_start(&loader->stepper, step, RETRY_DELAY, 0);
    } else {
        problem_set(&loader->problem, "%s", shortage);
        end_loading(loader);
    }
}

static void on_greeted(void *owner, const struct greeting *greeting)
{
    struct candidate *candidate = owner;
    if (!candidate->solver->program)
        candidate->solver->manifest = greeting->manifest;
    if (candidate == candidate->loader->candidates)
        candidate->loader->has_landlock = greeting->has_landlock;
    worker_stop(candidate->worker);
    finish(candidate);
}

static void on_ended(void *owner, bool lost, const char *cause)
{
    struct candidate *candidate = owner;
    if (!lost) {
        candidate->worker = NULL;
        candidate->loader->running--;
        wait_for_room(candidate->loader, cause);
        return;
    }
    problem_set(&candidate->problem, "%s", cause[0] ? cause : "it gave no reason");
    finish(candidate);
}

/* These two return false for a shortage on the machine, which says nothing of the plugin. */
static bool copy(struct candidate *candidate, struct problem *shortage)
{
    struct solver *solver = candidate->solver;
    if (solver->fd >= 0 || !solver->path[0] || solver->program ||
        !ownership_check(solver->path, &candidate->problem))
        return true;
    int fd = sealed_copy_make(solver->path);
    if (fd == -EMFILE || fd == -ENFILE || fd == -ENOMEM)
        return problem_set(shortage, "cannot copy %s: %s", solver->path, strerror(-fd));
    if (fd < 0)
        problem_set(&candidate->problem, "%s", strerror(-fd));
    else
        solver->fd = fd;
    return true;
}

static bool ask(struct candidate *candidate, struct problem *shortage)
{
    static const struct worker_events events = {.greeted = on_greeted, .ended = on_ended};
    struct catalog_loader *loader = candidate->loader;
    if (candidate->problem.text[0] || loader->layout->read_manifest) {
        if (!candidate->problem.text[0] && candidate->solver->fd >= 0)
            loader->layout->read_manifest(candidate->solver, &candidate->problem);
        finish(candidate);
        return true;
    }
    candidate->solver->hidden = loader->hidden;
    struct limits limits = limits_default();
    limits.max_input = limits.max_output = 1;
    struct solver_config *config = solver_config_new(candidate->solver, "", limits);
    candidate->worker = worker_start(loader->stepper.loop, loader->layout->worker, config, &events,
                                     candidate, shortage);
    solver_config_release(config);
    loader->running += candidate->worker != NULL;
    return candidate->worker != NULL;
}

static void step(uv_timer_t *stepper)
{
    struct catalog_loader *loader = stepper->data;
    for (size_t i = 0; i < loader->count && loader->running < loader->at_once; i++) {
        struct candidate *candidate = &loader->candidates[i];
        struct problem shortage;
        if (!candidate->finished && !candidate->worker &&
            (!copy(candidate, &shortage) || !ask(candidate, &shortage))) {
            wait_for_room(loader, shortage.text);
            return;
        }
    }
    if (loader->running == 0)
        end_loading(loader);
}

/* Takes over `path`. */
static struct solver *add_candidate(struct catalog_loader *loader, char *path)
{
    loader->candidates =
        memory_resize(loader->candidates, loader->count + 1, sizeof(struct candidate));
    loader->candidates[loader->count++] =
        (struct candidate){.loader = loader, .solver = solver_new(path)};
    free(path);
    return loader->candidates[loader->count - 1].solver;
}

static int is_plugin(const struct dirent *entry)
{
    return fnmatch("*.so", entry->d_name, FNM_PERIOD) == 0;
}

/* Or an author who has installed a plugin would go on running that build. */
static bool is_replaced(const struct catalog_loader *loader, const char *folder, const char *file)
{
    char own[PATH_MAX];
    if (!loader->layout->prefers_own || !realpath(loader->settings->plugins, own) ||
        strcmp(own, folder) == 0)
        return false;
    char *path = memory_format("%s/%s", own, file);
    bool replaced = access(path, F_OK) == 0;
    free(path);
    return replaced;
}

/* Leaves the folder's real path in `real`. It is skipped if that is `done`. */
static void add_folder(struct catalog_loader *loader, const char *folder,
                       char real[static PATH_MAX], const char *done)
{
    struct dirent **entries;
    int count = realpath(folder, real) ? scandir(real, &entries, is_plugin, alphasort) : -1;
    if (count < 0) {
        problem_set(&loader->problem, "cannot read the plugin folder %s: %s", folder,
                    strerror(errno));
        return;
    }
    for (int i = 0; i < count; i++) {
        if (strcmp(real, done) != 0 && !is_replaced(loader, real, entries[i]->d_name))
            add_candidate(loader, memory_format("%s/%s", real, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}

/* A worker has another working folder. */
static char *absolute(const char *path)
{
    char here[PATH_MAX];
    return path[0] != '/' && getcwd(here, sizeof here) ? memory_format("%s/%s", here, path)
                                                       : memory_string(path);
}

static void add_section(struct catalog_loader *loader, const struct program_section *section)
{
    struct solver *solver = add_candidate(loader, memory_string(section->program.command.data));
    solver->program = memory_zeroed(sizeof *solver->program);
    *solver->program = section->program;
    if (loader->settings->spool) {
        char *spool = absolute(loader->settings->spool);
        solver->results = memory_format("%s/work", spool);
        free(spool);
    }

    SCOPED_BUFFER(command);
    words_join(&section->program.command, &command);
    solver->manifest = (struct manifest){.version = "program"};
    memcpy(solver->manifest.name, section->name, sizeof section->name);
    snprintf(solver->manifest.summary, MANIFEST_TEXT_SIZE, "%s", buffer_text(&command));
}

static void hide_secrets(struct catalog_loader *loader)
{
    const struct settings *settings = loader->settings;
    const char *const secrets[] = {settings->file, settings->spool, settings->cluster.token_file,
                                   settings->cluster.credentials_file, settings->cluster.key_file};
    for (size_t i = 0; i < COUNT_OF(secrets); i++) {
        char *path = secrets[i] ? absolute(secrets[i]) : NULL;
        if (path && !words_add(&loader->hidden, path, &loader->problem))
            problem_prefix(&loader->problem, "the paths in the settings are too long");
        free(path);
    }
}

/* The first candidate is the sandbox's own. Add the others before the loop runs. */
static struct catalog_loader *start_loader(uv_loop_t *loop, const struct layout *layout,
                                           catalog_loaded *loaded, void *context)
{
    struct catalog_loader *loader = memory_zeroed(sizeof *loader);
    *loader = (struct catalog_loader){
        .layout = layout, .loaded = loaded, .context = context, .at_once = AT_ONCE};
    add_candidate(loader, memory_string(""));
    uv_timer_init(loop, &loader->stepper);
    loader->stepper.data = loader;
    uv_timer_start(&loader->stepper, step, 0, 0);
    return loader;
}

struct catalog_loader *catalog_load(uv_loop_t *loop, const struct layout *layout,
                                    const struct settings *settings, const struct catalog *previous,
                                    catalog_loaded *loaded, void *context)
{
    struct catalog_loader *loader = start_loader(loop, layout, loaded, context);
    loader->previous = previous;
    loader->settings = settings;
    char bundled[PATH_MAX] = "", added[PATH_MAX];
    add_folder(loader, layout->plugins, bundled, "");
    if (settings->plugins)
        add_folder(loader, settings->plugins, added, bundled);
    for (size_t i = 0; i < settings->program_count; i++)
        add_section(loader, &settings->programs[i]);
    hide_secrets(loader);
    return loader;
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

struct catalog *catalog_load_now(uv_loop_t *loop, const struct layout *layout,
                                 const struct settings *settings, struct problem *problem)
{
    struct waiter waiter = {.problem = problem};
    catalog_load(loop, layout, settings, NULL, on_loaded_now, &waiter);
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
    struct catalog_loader *loader = start_loader(loop, layout, on_loaded_now, &waiter);
    loader->candidates[0].finished = true; /* A plugin that loads has proved the sandbox. */
    add_candidate(loader, memory_format("%s/%s.so", layout->plugins, name));
    uv_run(loop, UV_RUN_DEFAULT);
    if (waiter.catalog && catalog_find(waiter.catalog, name, NULL))
        return waiter.catalog;
    catalog_free(waiter.catalog);
    return NULL;
}
