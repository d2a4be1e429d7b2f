#include "catalog/loader.h"

#include "base/memory.h"
#include "catalog/candidates.h"
#include "catalog/sealed_copy.h"
#include "host/ownership.h"
#include "pool/worker.h"

#include <errno.h>
#include <string.h>

#define AT_ONCE 16
#define RETRY_DELAY 10  /* ms */
#define MAX_RETRIES 100 /* With no worker of ours running, which could have made room. */

/* The asking of one candidate. */
struct query {
    struct catalog_loader *loader;
    struct candidate *candidate;
    struct worker *worker; /* While it is under way. */
    bool finished;
};

struct catalog_loader {
    uv_timer_t timer;
    struct catalog_request request;
    catalog_loaded *loaded;
    void *context;

    struct candidates candidates;
    struct candidate sandbox; /* Has no plugin. It is asked last, and only if no plugin loads. */
    struct query *queries;    /* The candidates', then the sandbox's. */
    size_t running, at_once;
    unsigned retries;
    bool sandbox_works, lacks_landlock;
    struct problem problem;
};

static void on_closed(uv_handle_t *timer)
{
    struct catalog_loader *loader = timer->data;
    struct problem *problem = &loader->problem;
    if (loader->sandbox.problem.text[0])
        problem_set(problem, "no plugin runs without its sandbox: %s",
                    loader->sandbox.problem.text);
    struct catalog *catalog = problem->text[0]
                                  ? NULL
                                  : catalog_make(&loader->candidates, loader->request.settings,
                                                 loader->request.previous, problem);
    if (catalog)
        catalog->has_landlock = !loader->lacks_landlock;
    loader->loaded(loader->context, catalog, problem);

    candidates_free(&loader->candidates);
    solver_release(loader->sandbox.solver);
    free(loader->queries);
    free(loader);
}

static void end_loading(struct catalog_loader *loader)
{
    if (uv_is_closing((uv_handle_t *)&loader->timer))
        return;
    for (size_t i = 0; i <= loader->candidates.count; i++)
        if (loader->queries[i].worker)
            worker_stop(loader->queries[i].worker);
    uv_close((uv_handle_t *)&loader->timer, on_closed);
}

void catalog_cancel(struct catalog_loader *loader)
{
    problem_set(&loader->problem, "the loading was cancelled");
    end_loading(loader);
}

static void start_queries(uv_timer_t *timer);

static void finish(struct query *query)
{
    query->finished = true;
    query->loader->retries = 0;
    uv_timer_start(&query->loader->timer, start_queries, 0, 0);
}

static void forget_worker(struct query *query)
{
    query->worker = NULL;
    query->loader->running--;
}

/* A worker that is running will make room when it ends, and one that has ended soon will. */
static void wait_for_room(struct catalog_loader *loader, const char *shortage)
{
    loader->at_once = 1;
    if (loader->request.pool)
        pool_resize(loader->request.pool, pool_stats(loader->request.pool).limit);
    loader->request.pool = NULL;
    if (loader->running > 0)
        return;
    if (loader->retries++ < MAX_RETRIES) {
        uv_timer_start(&loader->timer, start_queries, RETRY_DELAY, 0);
    } else {
        problem_set(&loader->problem, "%s", shortage);
        end_loading(loader);
    }
}

static bool will_run(const struct catalog_request *request, const struct manifest *manifest)
{
    return request->solver ? strcmp(request->solver, manifest->name) == 0 : manifest->has_probe;
}

static void on_greeted(void *owner, const struct greeting *greeting)
{
    struct query *query = owner;
    struct catalog_loader *loader = query->loader;
    struct solver *solver = query->candidate->solver;
    if (!solver->program) {
        solver->manifest = greeting->manifest;
        loader->sandbox_works = true;
        loader->lacks_landlock |= !greeting->has_landlock;
    }
    if (loader->request.pool && solver->path[0] && will_run(&loader->request, &solver->manifest))
        pool_adopt(loader->request.pool, query->worker);
    else
        worker_stop(query->worker);
    forget_worker(query);
    finish(query);
}

static void on_ended(void *owner, bool lost, const char *cause)
{
    struct query *query = owner;
    forget_worker(query);
    if (!lost) {
        wait_for_room(query->loader, cause);
        return;
    }
    problem_set(&query->candidate->problem, "%s", cause[0] ? cause : "it gave no reason");
    finish(query);
}

/* These three return false for a shortage on the machine, which says nothing of the candidate. */
static bool copy_plugin(struct candidate *candidate, struct problem *shortage)
{
    struct solver *solver = candidate->solver;
    if (!ownership_check(solver->path, &candidate->problem))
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

static bool start_worker(struct query *query, struct problem *shortage)
{
    static const struct worker_events events = {.greeted = on_greeted, .ended = on_ended};
    struct catalog_loader *loader = query->loader;
    struct limits limits = limits_default();
    if (!loader->request.pool || query->candidate == &loader->sandbox)
        limits.max_input = limits.max_output = 1; /* It runs no job, and they take address space. */
    struct solver_config *config = solver_config_new(query->candidate->solver, "", limits);
    query->worker = worker_start(loader->timer.loop, loader->request.layout->worker, config,
                                 &events, query, shortage);
    solver_config_release(config);
    loader->running += query->worker != NULL;
    return query->worker != NULL;
}

static bool start_query(struct query *query, struct problem *shortage)
{
    const struct catalog_request *request = &query->loader->request;
    struct candidate *candidate = query->candidate;
    struct solver *solver = candidate->solver;
    bool plugin = solver->path[0] && !solver->program;
    if (plugin && solver->fd < 0 && !copy_plugin(candidate, shortage))
        return false;
    bool failed = candidate->problem.text[0];
    if (!failed && !request->read_manifest)
        return start_worker(query, shortage);
    if (!failed && plugin)
        request->read_manifest(solver, &candidate->problem);
    finish(query);
    return true;
}

static void start_queries(uv_timer_t *timer)
{
    struct catalog_loader *loader = timer->data;
    size_t count = loader->candidates.count;
    for (size_t i = 0; i <= count && loader->running < loader->at_once; i++) {
        struct query *query = &loader->queries[i];
        struct problem shortage;
        bool due = i < count || (loader->running == 0 && !loader->sandbox_works);
        if (due && !query->finished && !query->worker && !start_query(query, &shortage)) {
            wait_for_room(loader, shortage.text);
            return;
        }
    }
    if (loader->running == 0)
        end_loading(loader);
}

struct catalog_loader *catalog_load(uv_loop_t *loop, const struct catalog_request *request,
                                    catalog_loaded *loaded, void *context)
{
    struct catalog_loader *loader = memory_zeroed(sizeof *loader);
    *loader = (struct catalog_loader){.request = *request,
                                      .loaded = loaded,
                                      .context = context,
                                      .sandbox = {.solver = solver_new("")},
                                      .at_once = AT_ONCE};
    bool found = candidates_find(&loader->candidates, request, &loader->problem);
    size_t count = loader->candidates.count;
    loader->queries = memory_resize(NULL, count + 1, sizeof *loader->queries);
    for (size_t i = 0; i <= count; i++)
        loader->queries[i] = (struct query){.loader = loader,
                                            .candidate = i < count ? &loader->candidates.items[i]
                                                                   : &loader->sandbox};

    uv_timer_init(loop, &loader->timer);
    loader->timer.data = loader;
    if (found)
        uv_timer_start(&loader->timer, start_queries, 0, 0);
    else
        end_loading(loader);
    return loader;
}

struct waiter {
    struct catalog_loader *loader;
    struct catalog *catalog;
    struct problem *problem;
};

/* The loop runs until the workers have gone and left their room, unless some are to stay. */
static void on_loaded_now(void *context, struct catalog *catalog, const struct problem *problem)
{
    struct waiter *waiter = context;
    waiter->catalog = catalog;
    *waiter->problem = *problem;
    if (waiter->loader->request.pool)
        uv_stop(waiter->loader->timer.loop);
}

struct catalog *catalog_load_now(uv_loop_t *loop, const struct catalog_request *request,
                                 struct problem *problem)
{
    struct waiter waiter = {.problem = problem};
    waiter.loader = catalog_load(loop, request, on_loaded_now, &waiter);
    uv_run(loop, UV_RUN_DEFAULT);
    return waiter.catalog;
}
