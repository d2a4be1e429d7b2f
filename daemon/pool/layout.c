#include "pool/layout.h"

#include <libgen.h>
#include <stdio.h>
#include <uv.h>

bool layout_find(struct layout *layout, struct problem *problem)
{
    char program[PATH_MAX - 64];
    size_t size = sizeof program;
    int error = uv_exepath(program, &size);
    if (error)
        return problem_set(problem, "cannot find my own path in /proc: %s", uv_strerror(error));

    const char *prefix = dirname(dirname(program));
    snprintf(layout->worker, sizeof layout->worker, "%s/" PRIVATE_DIR "/spoold-worker", prefix);
    snprintf(layout->plugins, sizeof layout->plugins, "%s/" PRIVATE_DIR "/plugins", prefix);
    return true;
}
