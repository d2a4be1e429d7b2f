#include "spoold/configuration.h"

#include "base/log.h"
#include "base/memory.h"
#include "catalog/known.h"
#include "settings/file.h"
#include "settings/paths.h"

struct loading {
    struct configuration *configuration;
    configuration_loaded *loaded;
    void *context;
    bool joining;
};

void configuration_free(struct configuration *configuration)
{
    if (!configuration)
        return;
    queues_release(configuration->queues);
    catalog_free(configuration->catalog);
    settings_free(configuration->settings);
    free(configuration);
}

static void on_catalog(void *context, struct catalog *catalog, const struct problem *failure)
{
    struct loading loading = *(struct loading *)context;
    free(context);
    struct configuration *configuration = loading.configuration;
    struct problem problem = *failure;
    configuration->catalog = catalog;
    if (catalog) {
        for (size_t i = 0; i < catalog->broken_count; i++)
            log_error("%s", catalog->broken[i].problem.text);
        if (!catalog->has_landlock)
            log_warning("this kernel has no Landlock, so a plugin can read files while it loads");
        if (!loading.joining)
            known_identify(catalog, configuration->settings->spool);
        configuration->queues = queues_make(configuration->settings, catalog, &problem);
    }
    if (!configuration->queues) {
        configuration_free(configuration);
        configuration = NULL;
    }
    loading.loaded(loading.context, configuration, &problem);
}

static void override(char **setting, const char *flag)
{
    if (!flag)
        return;
    free(*setting);
    *setting = memory_string(flag);
}

struct catalog_loader *configuration_load(uv_loop_t *loop, const struct arguments *arguments,
                                          const struct configuration *previous,
                                          configuration_loaded *loaded, void *context)
{
    struct problem problem;
    struct settings *settings =
        arguments->config ? settings_read(arguments->config, &problem) : settings_default();
    if (settings) {
        override(&settings->spool, arguments->spool);
        override(&settings->plugins, arguments->plugins);
    }
    struct access access;
    if (!settings || !settings_check_paths(settings, &problem) ||
        !access_make(&access, settings, arguments->join, &problem)) {
        settings_free(settings);
        loaded(context, NULL, &problem);
        return NULL;
    }

    struct loading *loading = memory_zeroed(sizeof *loading);
    *loading = (struct loading){memory_zeroed(sizeof(struct configuration)), loaded, context,
                                arguments->join};
    loading->configuration->settings = settings;
    loading->configuration->access = access;
    const struct catalog_request request = {.layout = &arguments->layout,
                                            .settings = settings,
                                            .previous = previous ? previous->catalog : NULL};
    return catalog_load(loop, &request, on_catalog, loading);
}
