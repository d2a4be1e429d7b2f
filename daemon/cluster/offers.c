#include "cluster/offers.h"

#include "base/log.h"
#include "base/memory.h"
#include "cluster/fit.h"

#include <string.h>

#define MAX_RECIPES 1024

static bool is_own_queue(const struct queue *queue)
{
    return strcmp(queue->name, queue->recipe->solver) == 0;
}

void offers_set(struct offers *offers, struct queues *queues, struct presence *presence)
{
    queues_hold(queues);
    offers_free(offers);
    offers->queues = queues;
    presence->offer_count = 0;
    for (size_t i = 0; i < queues->count; i++) {
        const struct recipe *recipe = queues->queue[i].recipe;
        if (!is_own_queue(&queues->queue[i]))
            continue;
        if (presence->offer_count == LETTER_MAX_OFFERS) {
            log_error("the solver %s is left out: a machine offers at most %d", recipe->solver,
                      LETTER_MAX_OFFERS);
            continue;
        }
        struct offer *offer = &presence->offers[presence->offer_count++];
        memcpy(offer->solver, recipe->solver, sizeof offer->solver);
        memcpy(offer->version, recipe->version, sizeof offer->version);
        offer->limits = recipe->limits;
    }
}

static struct recipe *add_recipe(struct offers *offers, const struct recipe *own,
                                 const char *options, struct limits limits)
{
    struct recipe *recipe = recipe_new(own->path, NULL, options, limits);
    memcpy(recipe->solver, own->solver, sizeof own->solver);
    memcpy(recipe->version, own->version, sizeof own->version);
    offers->recipes =
        memory_resize(offers->recipes, offers->recipe_count + 1, sizeof(struct recipe *));
    return offers->recipes[offers->recipe_count++] = recipe;
}

struct recipe *offers_recipe(struct offers *offers, const struct ticket *ticket)
{
    const struct queue *queue = queues_find(offers->queues, ticket->wanted.solver);
    if (!queue || !is_own_queue(queue))
        return NULL;
    const struct recipe *own = queue->recipe;
    if (strcmp(own->version, ticket->wanted.version) != 0 ||
        fit_shortfall(&own->limits, &ticket->needs))
        return NULL;

    struct limits limits = ticket->wanted.limits;
    fit_lower(&limits, &own->limits);
    for (size_t i = 0; i < offers->recipe_count; i++) {
        struct recipe *recipe = offers->recipes[i];
        if (strcmp(recipe->solver, own->solver) == 0 &&
            strcmp(recipe->options, ticket->options) == 0 &&
            memcmp(&recipe->limits, &limits, sizeof limits) == 0)
            return recipe;
    }
    return offers->recipe_count < MAX_RECIPES ? add_recipe(offers, own, ticket->options, limits)
                                              : NULL;
}

void offers_trim(struct offers *offers)
{
    for (size_t i = offers->recipe_count; i-- > 0;) {
        if (offers->recipes[i]->references > 1)
            continue;
        recipe_release(offers->recipes[i]);
        offers->recipes[i] = offers->recipes[--offers->recipe_count];
    }
}

void offers_free(struct offers *offers)
{
    for (size_t i = 0; i < offers->recipe_count; i++)
        recipe_release(offers->recipes[i]);
    free(offers->recipes);
    queues_release(offers->queues);
    *offers = (struct offers){0};
}
