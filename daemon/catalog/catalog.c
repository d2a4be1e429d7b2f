#include "catalog/catalog.h"

#include "pool/worker.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#define AT_ONCE 16

/* One plugin being asked. An empty path asks a worker only to prove the sandbox. */
struct inquiry {
    struct survey *survey;
    struct worker *worker;
    struct solver solver;
    struct problem problem; /* Empty if it answered. */
};

struct survey {
    uv_idle_t stepper;
    const struct layout *layout;
    catalog_loaded *loaded;
    void *context;
    struct inquiry *inquiries;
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

static struct catalog *compile(struct survey *survey)
{
    struct catalog *catalog = memory_zeroed(sizeof *catalog);
    catalog->solvers = memory_resize(NULL, survey->count, sizeof *catalog->solvers);
    catalog->complaints = memory_resize(NULL, survey->count, sizeof *catalog->complaints);
    catalog->has_landlock = survey->has_landlock;

    for (struct inquiry *inquiry = survey->inquiries + 1;
         inquiry < survey->inquiries + survey->count; inquiry++) {
        const char *name = inquiry->solver.manifest.name;
        const struct solver *earlier = catalog_find(catalog, name, NULL);
        if (earlier)
            problem_set(&inquiry->problem, "its name '%s' is taken by %s", name, earlier->path);
        if (inquiry->problem.text[0]) {
            problem_prefix(&inquiry->problem, "cannot load %s", inquiry->solver.path);
            catalog->complaints[catalog->complaint_count++] = inquiry->problem;
        } else {
            catalog->solvers[catalog->solver_count++] = inquiry->solver;
            inquiry->solver.path = NULL;
        }
    }
    qsort(catalog->solvers, catalog->solver_count, sizeof *catalog->solvers, by_name);
    return catalog;
}

static void conclude(uv_handle_t *stepper)
{
    struct survey *survey = stepper->data;
    const struct problem *sandbox = &survey->inquiries[0].problem;
    if (sandbox->text[0])
        problem_set(&survey->problem, "no plugin runs without its sandbox: %s", sandbox->text);
    survey->loaded(survey->context, survey->problem.text[0] ? NULL : compile(survey),
                   &survey->problem);

    for (size_t i = 0; i < survey->count; i++)
        free(survey->inquiries[i].solver.path);
    free(survey->inquiries);
    free(survey);
}

static void step(uv_idle_t *stepper);

static void finish(struct inquiry *inquiry)
{
    inquiry->survey->finished++;
    uv_idle_start(&inquiry->survey->stepper, step);
}

static void on_greeted(void *owner, const struct greeting *greeting)
{
    struct inquiry *inquiry = owner;
    inquiry->solver.manifest = greeting->manifest;
    if (inquiry == inquiry->survey->inquiries)
        inquiry->survey->has_landlock = greeting->has_landlock;
    worker_stop(inquiry->worker);
    finish(inquiry);
}

static void on_ended(void *owner, bool lost, const char *cause)
{
    (void)lost;
    struct inquiry *inquiry = owner;
    problem_set(&inquiry->problem, "%s", cause[0] ? cause : "it gave no reason");
    finish(inquiry);
}

static void ask(struct survey *survey, struct inquiry *inquiry)
{
    static const struct worker_events events = {.greeted = on_greeted, .ended = on_ended};
    struct limits limits = limits_default();
    limits.max_input = limits.max_output = 1;
    struct recipe *recipe = recipe_new(inquiry->solver.path, NULL, "", limits);
    /* Failing to start a worker is the machine's fault, and says nothing of the plugin. */
    inquiry->worker = worker_start(survey->stepper.loop, survey->layout->worker, recipe, &events,
                                   inquiry, &survey->problem);
    recipe_release(recipe);
    if (!inquiry->worker)
        finish(inquiry);
}

static void step(uv_idle_t *stepper)
{
    struct survey *survey = stepper->data;
    uv_idle_stop(stepper);
    if (survey->finished == survey->count)
        uv_close((uv_handle_t *)stepper, conclude);
    while (survey->started < survey->count && survey->started - survey->finished < AT_ONCE)
        ask(survey, &survey->inquiries[survey->started++]);
}

/* Takes over `path`. */
static void add_inquiry(struct survey *survey, char *path)
{
    survey->inquiries = memory_resize(survey->inquiries, survey->count + 1, sizeof(struct inquiry));
    survey->inquiries[survey->count] = (struct inquiry){.survey = survey};
    survey->inquiries[survey->count++].solver.path = path;
}

static int is_plugin(const struct dirent *entry)
{
    return fnmatch("*.so", entry->d_name, FNM_PERIOD) == 0;
}

/* Leaves the folder's real path in `real`. It is skipped if that is `done`. */
static void add_folder(struct survey *survey, const char *folder, char real[static PATH_MAX],
                       const char *done)
{
    struct dirent **entries;
    int count = realpath(folder, real) ? scandir(real, &entries, is_plugin, alphasort) : -1;
    if (count < 0) {
        problem_set(&survey->problem, "cannot read the plugin folder %s: %s", folder,
                    strerror(errno));
        return;
    }
    for (int i = 0; i < count; i++) {
        if (strcmp(real, done) != 0)
            add_inquiry(survey, memory_format("%s/%s", real, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}

/* The first inquiry is the sandbox's own. Add the others before the loop runs. */
static struct survey *start_survey(uv_loop_t *loop, const struct layout *layout,
                                   catalog_loaded *loaded, void *context)
{
    struct survey *survey = memory_zeroed(sizeof *survey);
    *survey = (struct survey){.layout = layout, .loaded = loaded, .context = context};
    add_inquiry(survey, memory_string(""));
    uv_idle_init(loop, &survey->stepper);
    survey->stepper.data = survey;
    uv_idle_start(&survey->stepper, step);
    return survey;
}

void catalog_load(uv_loop_t *loop, const struct layout *layout, const char *folder,
                  catalog_loaded *loaded, void *context)
{
    struct survey *survey = start_survey(loop, layout, loaded, context);
    char bundled[PATH_MAX] = "", added[PATH_MAX];
    add_folder(survey, layout->plugins, bundled, "");
    if (folder)
        add_folder(survey, folder, added, bundled);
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
    struct survey *survey = start_survey(loop, layout, on_loaded_now, &waiter);
    survey->started = survey->finished = 1; /* A plugin that loads has proved the sandbox. */
    add_inquiry(survey, memory_format("%s/%s.so", layout->plugins, name));
    uv_run(loop, UV_RUN_DEFAULT);
    if (waiter.catalog && catalog_find(waiter.catalog, name, NULL))
        return waiter.catalog;
    catalog_free(waiter.catalog);
    return NULL;
}
