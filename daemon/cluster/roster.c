#include "cluster/roster.h"

#include "base/log.h"
#include "base/memory.h"
#include "cluster/limits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static size_t place_of(const struct roster *roster, uint64_t address)
{
    size_t place = 0;
    while (place < roster->count && roster->members[place]->address != address)
        place++;
    return place;
}

struct member *roster_find(const struct roster *roster, uint64_t address)
{
    size_t place = place_of(roster, address);
    return place < roster->count ? roster->members[place] : NULL;
}

static void remove_member(struct roster *roster, size_t place)
{
    free(roster->members[place]);
    memmove(roster->members + place, roster->members + place + 1,
            (--roster->count - place) * sizeof(struct member *));
}

static struct member *add_member(struct roster *roster, uint64_t address, const char *name)
{
    struct member *member = memory_zeroed(sizeof *member);
    member->address = address;
    bool taken = false;
    for (size_t i = 0; i < roster->count; i++)
        taken |= strcmp(roster->members[i]->name, name) == 0;
    snprintf(member->name, sizeof member->name, taken ? "%s/%016" PRIx64 : "%s", name, address);
    roster->members = memory_resize(roster->members, roster->count + 1, sizeof(struct member *));
    return roster->members[roster->count++] = member;
}

bool roster_hear(struct roster *roster, uint64_t address, const struct presence *presence)
{
    struct member *member = roster_find(roster, address);
    if (member && presence->workers == 0) {
        log_notice("the machine %s has left", member->name);
        remove_member(roster, place_of(roster, address));
        return true;
    }
    if (!member && (presence->workers == 0 || roster->count == ROSTER_MAX_MEMBERS))
        return false;
    if (!member) {
        log_notice("the machine %s has joined: %zu solvers, %zu workers", presence->name,
                   presence->offer_count, presence->workers);
        member = add_member(roster, address, presence->name);
    }
    bool changed = member->presence.workers != presence->workers;
    member->presence = *presence;
    member->silence = 0;
    return changed;
}

bool roster_heartbeat(struct roster *roster, unsigned lease)
{
    size_t before = roster->count;
    for (size_t place = before; place-- > 0;) {
        if (++roster->members[place]->silence <= lease)
            continue;
        log_warning("the machine %s has gone silent", roster->members[place]->name);
        remove_member(roster, place);
    }
    return roster->count != before;
}

static const struct offer *find_offer(const struct presence *presence, const char *solver)
{
    for (size_t i = 0; i < presence->offer_count; i++)
        if (strcmp(presence->offers[i].solver, solver) == 0)
            return &presence->offers[i];
    return NULL;
}

size_t roster_workers(const struct roster *roster, const char *solver, const char *version)
{
    size_t workers = 0;
    for (size_t i = 0; i < roster->count; i++) {
        const struct presence *presence = &roster->members[i]->presence;
        const struct offer *offer = solver ? find_offer(presence, solver) : NULL;
        if (!solver || (offer && strcmp(offer->version, version) == 0))
            workers += presence->workers;
    }
    return workers;
}

void roster_raise(const struct roster *roster, const struct solver_config *config,
                  struct limits *limits)
{
    for (size_t i = 0; i < roster->count; i++) {
        const struct offer *offer = find_offer(&roster->members[i]->presence, config->solver);
        if (offer && strcmp(offer->version, config->version) == 0)
            machine_limits_raise(limits, &offer->limits);
    }
}

/* Tells of the machine that comes closest. */
static void explain(const struct presence *closest, const struct solver_config *config,
                    const struct limits *needs, struct problem *problem)
{
    const struct offer *offer = closest ? find_offer(closest, config->solver) : NULL;
    if (!offer) {
        problem_set(problem, "no joined machine has the solver %s", config->solver);
    } else if (strcmp(offer->version, config->version) != 0) {
        problem_set(problem, "no joined machine has version %s of %s; %s has version %s",
                    config->version, config->solver, closest->name, offer->version);
    } else {
        const struct limit_row *row = machine_limits_shortfall(&offer->limits, needs);
        problem_set(problem,
                    "it needs more than any joined machine allows; raise '%s' on %s from %s",
                    row->key, closest->name,
                    quantity_show(row->kind, limits_get(&offer->limits, row)).text);
    }
}

bool roster_admits(const struct roster *roster, const struct solver_config *config,
                   const struct limits *needs, struct problem *problem)
{
    const struct presence *closest = NULL;
    for (size_t i = 0; i < roster->count; i++) {
        const struct presence *presence = &roster->members[i]->presence;
        const struct offer *offer = find_offer(presence, config->solver);
        bool same_version = offer && strcmp(offer->version, config->version) == 0;
        if (same_version && !machine_limits_shortfall(&offer->limits, needs))
            return true;
        if (same_version || (offer && !closest))
            closest = presence;
    }
    if (problem && roster->count == 0)
        problem_set(problem, "no machine has joined");
    else if (problem)
        explain(closest, config, needs, problem);
    return false;
}

void roster_free(struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++)
        free(roster->members[i]);
    free(roster->members);
    *roster = (struct roster){0};
}
