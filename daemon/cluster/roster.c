#include "cluster/roster.h"

#include "base/log.h"
#include "cluster/limits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_MEMBERS 1024

struct member *roster_find(const struct list *roster, uint64_t address)
{
    list_each (link, roster)
        if (MEMBER_AT(link)->address == address)
            return MEMBER_AT(link);
    return NULL;
}

static struct member *add_member(struct list *roster, uint64_t address, const char *name)
{
    size_t count = 0;
    bool taken = false;
    list_each (link, roster) {
        taken |= strcmp(MEMBER_AT(link)->name, name) == 0;
        if (++count == MAX_MEMBERS)
            return NULL;
    }
    struct member *member = memory_zeroed(sizeof *member);
    member->address = address;
    snprintf(member->name, sizeof member->name, taken ? "%s/%016" PRIx64 : "%s", name, address);
    list_append(roster, &member->link);
    return member;
}

bool roster_update(struct list *roster, uint64_t address, const struct presence *presence)
{
    struct member *member = roster_find(roster, address);
    if (!member && presence->workers > 0 && (member = add_member(roster, address, presence->name)))
        log_notice("the machine %s has joined: %" PRIu64 " solvers, %" PRIu64 " workers",
                   member->name, presence->offer_count, presence->workers);
    if (!member)
        return false;
    bool changed = member->presence.workers != presence->workers;
    member->presence = *presence;
    member->silence = 0;
    if (presence->workers == 0) {
        log_notice("the machine %s has left", member->name);
        list_remove(&member->link);
        free(member);
    }
    return changed;
}

bool roster_heartbeat(struct list *roster, unsigned lease)
{
    bool changed = false;
    list_each (link, roster) {
        if (++MEMBER_AT(link)->silence <= lease)
            continue;
        if (lease > 0)
            log_warning("the machine %s has gone silent", MEMBER_AT(link)->name);
        list_remove(link);
        free(MEMBER_AT(link));
        changed = true;
    }
    return changed;
}

size_t roster_workers(const struct list *roster, struct offer *wanted)
{
    size_t workers = 0;
    list_each (link, roster) {
        const struct offer *offer = offer_find(&MEMBER_AT(link)->presence, wanted->solver);
        if (offer && strcmp(offer->version, wanted->version) == 0) {
            workers += (size_t)MEMBER_AT(link)->presence.workers;
            wanted->limits = limits_combine(wanted->limits, &offer->limits, true);
        }
    }
    return workers;
}

bool roster_admits(const struct list *roster, const struct offer *wanted,
                   const struct limits *needs, struct problem *problem)
{
    const struct member *closest = NULL;
    const struct limit_row *row = NULL;
    list_each (link, roster) {
        const struct offer *offer = offer_find(&MEMBER_AT(link)->presence, wanted->solver);
        bool same = offer && strcmp(offer->version, wanted->version) == 0;
        if (same && !(row = limits_shortfall(&offer->limits, needs)))
            return true;
        if (same || (offer && !closest))
            closest = MEMBER_AT(link);
    }
    if (list_empty(roster))
        return problem_set(problem, "no machine has joined");
    if (!closest)
        return problem_set(problem, "no joined machine has the solver %s", wanted->solver);
    const struct offer *offer = offer_find(&closest->presence, wanted->solver);
    if (!row && strncmp(wanted->version, "program-", strlen("program-")) == 0)
        return problem_set(problem, "no joined machine has the same [solver %s]; %s has another",
                           wanted->solver, closest->name);
    if (!row)
        return problem_set(problem, "no joined machine has version %s of %s; %s has version %s",
                           wanted->version, wanted->solver, closest->name, offer->version);
    return problem_set(
        problem, "it needs more than any joined machine allows; raise '%s' on %s from %s", row->key,
        closest->name, quantity_show(row->kind, limits_get(&offer->limits, row)).text);
}
