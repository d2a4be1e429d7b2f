#include "catalog/catalog.h"

#include "base/buffer.h"
#include "base/log.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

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

static void add_plugin(struct catalog *catalog, struct candidate *candidate)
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

static bool check_program_names(const struct candidates *candidates,
                                const struct settings *settings, struct problem *problem)
{
    for (size_t i = 0; i < settings->program_count; i++) {
        const struct program_section *section = &settings->programs[i];
        for (size_t k = 0; k < candidates->count; k++) {
            const struct solver *other = candidates->items[k].solver;
            if (!other->program && strcmp(other->manifest.name, section->name) == 0)
                return problem_set(problem, "%s:%u: the name '%s' is taken by %s", settings->file,
                                   section->line, section->name, other->path);
        }
    }
    return true;
}

struct catalog *catalog_make(struct candidates *candidates, const struct settings *settings,
                             const struct catalog *previous, struct problem *problem)
{
    if (!check_program_names(candidates, settings, problem))
        return NULL;
    struct catalog *catalog = memory_zeroed(sizeof *catalog);
    catalog->solvers = memory_resize(NULL, candidates->count, sizeof(struct solver *));
    catalog->broken = memory_resize(NULL, candidates->count, sizeof *catalog->broken);

    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *candidate = &candidates->items[i];
        if (candidate->solver->program)
            add_program(catalog, candidate);
        else if (!candidate->problem.text[0])
            add_plugin(catalog, candidate);
    }
    /* Only now, so that no earlier version takes a name from a plugin that loads. */
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *candidate = &candidates->items[i];
        if (!candidate->solver->program && candidate->problem.text[0])
            add_broken(catalog, candidate, previous);
    }
    /* A solver that is kept from before must not see the new secrets either. */
    for (size_t i = 0; i < catalog->solver_count; i++)
        catalog->solvers[i]->hidden = candidates->hidden;
    qsort(catalog->solvers, catalog->solver_count, sizeof(struct solver *), by_name);
    return catalog;
}
