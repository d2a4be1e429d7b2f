#include "pool/recipe.h"

#include "base/memory.h"

#include <string.h>

struct recipe *recipe_new(const char *path, const struct manifest *manifest, const char *options,
                          struct limits limits)
{
    struct recipe *recipe = memory_zeroed(sizeof *recipe);
    recipe->path = memory_string(path);
    recipe->options = memory_string(options);
    recipe->limits = limits;
    if (manifest) {
        memcpy(recipe->solver, manifest->name, sizeof recipe->solver);
        memcpy(recipe->version, manifest->version, sizeof recipe->version);
    }
    return recipe_hold(recipe);
}

struct recipe *recipe_hold(struct recipe *recipe)
{
    recipe->references++;
    return recipe;
}

void recipe_release(struct recipe *recipe)
{
    if (!recipe || --recipe->references > 0)
        return;
    free(recipe->path);
    free(recipe->options);
    free(recipe);
}
