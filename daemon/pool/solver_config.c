#include "pool/solver_config.h"

#include "base/memory.h"

#include <string.h>

struct solver_config *solver_config_new(const char *path, const struct manifest *manifest,
                                        const char *options, struct limits limits)
{
    struct solver_config *config = memory_zeroed(sizeof *config);
    config->path = memory_string(path);
    config->options = memory_string(options);
    config->limits = limits;
    if (manifest) {
        memcpy(config->solver, manifest->name, sizeof config->solver);
        memcpy(config->version, manifest->version, sizeof config->version);
    }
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
    free(config->path);
    free(config->options);
    free(config);
}
