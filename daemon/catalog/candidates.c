#include "catalog/candidates.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

static struct solver *add(struct candidates *candidates, const char *path)
{
    struct solver *solver = solver_new(path);
    solver->hidden = candidates->hidden;
    candidates->items =
        memory_resize(candidates->items, candidates->count + 1, sizeof *candidates->items);
    candidates->items[candidates->count++] = (struct candidate){.solver = solver};
    return solver;
}

static int is_plugin(const struct dirent *entry)
{
    return fnmatch("*.so", entry->d_name, FNM_PERIOD) == 0;
}

static bool has_file(const char *folder, const char *name)
{
    char *path = memory_format("%s/%s", folder, name);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

static bool refuse_folder(const char *folder, struct problem *problem)
{
    return problem_set(problem, "cannot read the plugin folder %s: %s", folder, strerror(errno));
}

/* Leaves out each file whose name is also in the folder `preferred`, unless that is NULL. */
static bool add_folder(struct candidates *candidates, const char *folder, const char *preferred,
                       struct problem *problem)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_plugin, alphasort);
    if (count < 0)
        return refuse_folder(folder, problem);
    for (int i = 0; i < count; i++) {
        char *path = memory_format("%s/%s", folder, entries[i]->d_name);
        if (!preferred || !has_file(preferred, entries[i]->d_name))
            add(candidates, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return true;
}

static bool add_plugins(struct candidates *candidates, const struct catalog_request *request,
                        struct problem *problem)
{
    const char *setting = request->settings->plugins;
    char bundled[PATH_MAX], own[PATH_MAX];
    if (!realpath(request->layout->plugins, bundled))
        return refuse_folder(request->layout->plugins, problem);
    if (setting && !realpath(setting, own))
        return refuse_folder(setting, problem);
    if (!setting || strcmp(own, bundled) == 0)
        return add_folder(candidates, bundled, NULL, problem);
    return add_folder(candidates, bundled, request->prefers_own ? own : NULL, problem) &&
           add_folder(candidates, own, NULL, problem);
}

static void add_program(struct candidates *candidates, const struct program_section *section,
                        const char *spool)
{
    struct solver *solver = add(candidates, section->program.command.data);
    solver->program = memory_zeroed(sizeof *solver->program);
    *solver->program = section->program;
    char *root = path_absolute(spool); /* A worker has another working folder. */
    solver->results = memory_format("%s/work", root);
    free(root);

    SCOPED_BUFFER(command);
    words_join(&section->program.command, &command);
    solver->manifest = (struct manifest){.version = "program"};
    memcpy(solver->manifest.name, section->name, sizeof section->name);
    snprintf(solver->manifest.summary, MANIFEST_TEXT_SIZE, "%s", buffer_text(&command));
}

static bool find_secrets(struct words *hidden, const struct settings *settings,
                         struct problem *problem)
{
    const char *const secrets[] = {settings->file, settings->spool, settings->cluster.token_file,
                                   settings->cluster.credentials_file, settings->cluster.key_file};
    bool fit = true;
    for (size_t i = 0; i < COUNT_OF(secrets) && fit; i++) {
        char *path = secrets[i] ? path_absolute(secrets[i]) : NULL;
        fit = !path || words_add(hidden, path, problem);
        free(path);
    }
    return fit || problem_prefix(problem, "the paths in the settings are too long");
}

bool candidates_find(struct candidates *candidates, const struct catalog_request *request,
                     struct problem *problem)
{
    const struct settings *settings = request->settings;
    if (!find_secrets(&candidates->hidden, settings, problem))
        return false;
    if (request->bundled_only) {
        char *path = memory_format("%s/%s.so", request->layout->plugins, request->solver);
        add(candidates, path);
        free(path);
        return true;
    }
    if (!add_plugins(candidates, request, problem))
        return false;
    for (size_t i = 0; i < settings->program_count; i++)
        add_program(candidates, &settings->programs[i], settings->spool);
    return true;
}

void candidates_free(struct candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++)
        solver_release(candidates->items[i].solver);
    free(candidates->items);
}
