#include "configs.h"

#include "settings/file.h"
#include "story.h"

#include <stdio.h>
#include <string.h>

#define MORE "[queue m]\nsolver = one\n"
#define OTHERS(output) "[queue t]\nrecursive = yes\noutput = " output "\n"
#define CHAIN "recursive = yes\nnext = t\n" OTHERS("r")

static const struct {
    const char *waits, *rest, *workflows;
} texts[CONFIG_KIND_COUNT] = {
    [CONFIG_USUAL] = {"settle = 100ms\n", MORE, CHAIN},
    [CONFIG_SINGLE] = {"settle = 200ms\nresume_wait = 2s\n", "workers = 1\nrescan = 2s\n" MORE,
                       "recursive = yes\noutput = {name}.r\n" OTHERS("{name}.r")},
    [CONFIG_FEWER] = {"settle = 100ms\n", "ignore = *.part *.aria2 c\n", OTHERS("r")},
    [CONFIG_BROKEN] = {"settle = 100ms\n", MORE, CHAIN},
    [CONFIG_NO_RESCANS] = {"settle = 100ms\n", "rescan = 1h\n" MORE, CHAIN},
    [CONFIG_RANKED] = {"settle = 100ms\n", "keep = 2s\n" MORE "priority = 1\nworkers = 1\n", CHAIN},
};

static struct config configs[WORKFLOWS_COUNT][2][CONFIG_KIND_COUNT];

static struct solver *make_solver(const char *name, bool has_complete)
{
    struct solver *solver = solver_new(name);
    snprintf(solver->manifest.name, sizeof solver->manifest.name, "%s", name);
    snprintf(solver->manifest.version, sizeof solver->manifest.version, "%s", name);
    solver->manifest.has_probe = true;
    solver->manifest.has_complete = has_complete;
    return solver;
}

static struct config make_config(enum config_kind kind, bool waits, enum workflows workflows)
{
    char text[512];
    snprintf(text, sizeof text, "[spoold]\nmax_input = %d\n%s%s%s%s%s%s", INPUT_LIMIT,
             kind == CONFIG_FEWER ? "" : "ignore = *.part *.aria2\n",
             waits ? texts[kind].waits : "settle = 0ms\n", texts[kind].rest,
             workflows ? texts[kind].workflows : "", workflows ? "[queue one]\nmarker = " : "",
             workflows ? config_marker(workflows) : "");
    struct problem problem;
    FILE *stream = memory_checked(fmemopen(text, strlen(text), "r"));
    struct config config = {.kind = kind,
                            .settings = settings_read_stream(stream, "settings", &problem)};
    fclose(stream);
    PROMISE(config.settings, "%s", problem.text);
    if (!config.settings->has_workers)
        config.settings->workers = 2; /* However many processors there are here. */

    struct solver *solvers[] = {make_solver("one", true), make_solver("t", false)};
    struct broken_plugin broken = {
        .problem = {"cannot load t.so"}, .name = "t", .known = true, .had_probe = true};
    const struct catalog catalog = {.solvers = solvers,
                                    .solver_count = kind == CONFIG_BROKEN ? 1 : 2,
                                    .broken = &broken,
                                    .broken_count = kind == CONFIG_BROKEN};
    config.queues = queues_make(config.settings, &catalog, &problem);
    PROMISE(config.queues, "%s", problem.text);
    solver_release(solvers[0]);
    solver_release(solvers[1]);
    return config;
}

const struct config *config_get(enum config_kind kind, bool waits, enum workflows workflows)
{
    struct config *config = &configs[workflows][waits][kind];
    if (!config->queues)
        *config = make_config(kind, waits, workflows);
    return config;
}

size_t config_references(void)
{
    size_t sum = 0;
    for (unsigned i = 0; i < 2 * WORKFLOWS_COUNT * CONFIG_KIND_COUNT; i++) {
        const struct queues *queues =
            config_get(i / 2 / WORKFLOWS_COUNT, i % 2, i / 2 % WORKFLOWS_COUNT)->queues;
        sum += queues->references;
        for (size_t k = 0; k < queues->count; k++)
            sum += queues->queue[k].solver ? queues->queue[k].solver->references : 0;
    }
    return sum;
}

int solver_score(const char *solver, const struct content *input)
{
    bool is_one = strcmp(solver, "one") == 0;
    switch (input->head[1]) {
    case FOR_ONE:
        return is_one ? 50 : 0;
    case FOR_BOTH:
        return is_one ? 50 : 100;
    case TIED:
        return 70;
    case KILL_PROBE:
        return is_one ? 50 : -1;
    default:
        return 0;
    }
}

bool solver_finds_complete(const struct content *input)
{
    return memchr(input->head, END_MARK, DISK_HEAD) != NULL;
}

uint64_t solver_duration(const struct content *input)
{
    return input->head[0] == IS_SLOW ? 1000000000 : input->head[0] == IS_BULKY ? 10000000 : 20000;
}

enum verdict solver_answer(const char *solver, const struct content *input, struct content *result)
{
    char behaviour = input->head[0];
    if (behaviour == IS_BAD || behaviour == IS_LETHAL)
        return behaviour == IS_BAD ? VERDICT_BAD_INPUT : VERDICT_CRASHED;
    /* Just what a queue may have unwritten, and the largest result that counts as small. */
    uint64_t huge = story.is_varied ? 128 << 20 : 100 << 20;
    uint64_t bulky = story.is_varied && input->head[1] == FOR_BOTH ? 1 << 20 : 2 << 20;
    *result = (struct content){.size = behaviour == IS_HUGE    ? huge
                                       : behaviour == IS_BULKY ? bulky
                                                               : DISK_HEAD};
    memcpy(result->head, solver, strlen(solver));
    memcpy(result->head + 3, &input->size, sizeof input->size);
    memcpy(result->head + 3 + sizeof input->size, input->head, DISK_HEAD - 3 - sizeof input->size);
    return VERDICT_SOLVED;
}
