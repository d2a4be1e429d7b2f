#include "cluster/offers.h"

#include "base/log.h"
#include "base/memory.h"
#include "cluster/limits.h"
#include "host/options.h"

#include <string.h>

#define MAX_CONFIGS 1024

/* A program's jobs do not travel. */
static bool is_offered(const struct queue_config *queue)
{
    return queue->solver && !queue->solver->code->program &&
           strcmp(queue->name, queue->solver->solver) == 0;
}

void offers_set(struct offers *offers, struct queues *queues, struct presence *presence)
{
    queues_hold(queues);
    offers_free(offers);
    offers->queues = queues;
    presence->offer_count = 0;
    for (size_t i = 0; i < queues->count; i++) {
        const struct solver_config *config = queues->queue[i].solver;
        if (!is_offered(&queues->queue[i]))
            continue;
        if (presence->offer_count == CLUSTER_MAX_OFFERS) {
            log_error("the solver %s is left out: a machine offers at most %d", config->solver,
                      CLUSTER_MAX_OFFERS);
            continue;
        }
        struct offer *offer = &presence->offers[presence->offer_count++];
        memcpy(offer->solver, config->solver, sizeof offer->solver);
        memcpy(offer->version, config->version, sizeof offer->version);
        offer->limits = config->limits;
    }
}

static struct solver_config *add_config(struct offers *offers, const struct solver_config *own,
                                        const char *options, struct limits limits)
{
    struct options values;
    struct problem ignored;
    if (!options_parse(&values, &own->code->manifest, options, &ignored))
        return NULL;
    struct solver_config *config = solver_config_new(own->code, options, limits);
    offers->configs =
        memory_resize(offers->configs, offers->config_count + 1, sizeof(struct solver_config *));
    return offers->configs[offers->config_count++] = config;
}

struct solver_config *offers_config(struct offers *offers, const struct request *request)
{
    const struct queue_config *queue = queues_find(offers->queues, request->wanted.solver);
    if (!queue || !is_offered(queue))
        return NULL;
    const struct solver_config *own = queue->solver;
    if (strcmp(own->version, request->wanted.version) != 0 ||
        machine_limits_shortfall(&own->limits, &request->needs))
        return NULL;

    struct limits limits = request->wanted.limits;
    machine_limits_lower(&limits, &own->limits);
    for (size_t i = 0; i < offers->config_count; i++) {
        struct solver_config *config = offers->configs[i];
        if (strcmp(config->solver, own->solver) == 0 &&
            strcmp(config->options, request->options) == 0 &&
            memcmp(&config->limits, &limits, sizeof limits) == 0)
            return config;
    }
    return offers->config_count < MAX_CONFIGS ? add_config(offers, own, request->options, limits)
                                              : NULL;
}

void offers_trim(struct offers *offers)
{
    for (size_t i = offers->config_count; i-- > 0;) {
        if (offers->configs[i]->references > 1)
            continue;
        solver_config_release(offers->configs[i]);
        offers->configs[i] = offers->configs[--offers->config_count];
    }
}

void offers_free(struct offers *offers)
{
    for (size_t i = 0; i < offers->config_count; i++)
        solver_config_release(offers->configs[i]);
    free(offers->configs);
    queues_release(offers->queues);
    *offers = (struct offers){0};
}
