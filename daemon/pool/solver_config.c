#include "pool/solver_config.h"

#include "base/memory.h"

#include <string.h>

struct solver_config *solver_config_new(struct solver *solver, const char *options,
                                        struct limits limits)
{
    const struct manifest *manifest = &solver->manifest;
    struct solver_config *config = memory_zeroed(sizeof *config);
    config->code = solver_hold(solver);
    config->options = memory_string(options);
    config->limits = limits;
    memcpy(config->solver, manifest->name, sizeof config->solver);
    memcpy(config->version, manifest->version, sizeof config->version);
    config->has_probe = manifest->has_probe;
    config->has_complete = manifest->has_complete;
    return solver_config_hold(config);
}

struct solver_config *solver_config_hold(struct solver_config *config)
{
    config->references++;
    return config;
}

void solver_config_release(struct solver_config *config)
{
    if (!config || --config->references > 0)
        return;
    solver_release(config->code);
    free(config->options);
    free(config);
}
