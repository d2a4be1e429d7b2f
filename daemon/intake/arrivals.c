#include "intake/arrivals.h"

#include <string.h>

/* A file's creation is announced before its creator counts as a writer. */
#define LEAST_SETTLE_WHEN_EMPTY 100
#define FIRST_DELAY 10

void arrivals_init(struct arrivals *arrivals)
{
    *arrivals = (struct arrivals){0};
    list_init(&arrivals->unseen);
}

static struct arrival *arrival_of(struct table_node *entry)
{
    return entry ? CONTAINER_OF(entry, struct arrival, entry) : NULL;
}

static struct arrival *first_of(const struct heap *heap)
{
    return heap->count > 0 ? CONTAINER_OF(heap_first(heap), struct arrival, node) : NULL;
}

/* Takes it out of its list or heap, and out of the counts. */
static void leave(struct arrivals *arrivals, struct arrival *arrival)
{
    if (arrival->state == ARRIVAL_UNSEEN)
        list_remove(&arrival->link);
    else if (arrival->state == ARRIVAL_WAITING)
        heap_remove(&arrivals->waiting, &arrival->node);
    else if (arrival->state == ARRIVAL_READY)
        heap_remove(&arrivals->ready, &arrival->node);
    arrivals->counts[arrival->state]--;
    arrivals->obstructed -= arrival->obstacle != OBSTACLE_NONE;
    arrivals->settling -= arrival->state == ARRIVAL_WAITING && arrival->obstacle == OBSTACLE_NONE;
}

/* The one place where a state or an obstacle changes. `due` is for ARRIVAL_WAITING. */
static void move(struct arrivals *arrivals, struct arrival *arrival, enum arrival_state state,
                 enum obstacle obstacle, int64_t due)
{
    leave(arrivals, arrival);
    arrival->state = state == ARRIVAL_READY && arrival->jobs > 0 ? ARRIVAL_BEHIND : state;
    arrival->obstacle = obstacle;
    if (arrival->state == ARRIVAL_UNSEEN)
        list_append(&arrivals->unseen, &arrival->link);
    else if (arrival->state == ARRIVAL_WAITING)
        heap_add(&arrivals->waiting, &arrival->node, due);
    else if (arrival->state == ARRIVAL_READY)
        heap_add(&arrivals->ready, &arrival->node, arrival->stamp.modified);
    arrivals->counts[arrival->state]++;
    arrivals->obstructed += obstacle != OBSTACLE_NONE;
    arrivals->settling += state == ARRIVAL_WAITING && obstacle == OBSTACLE_NONE;
}

static struct arrival *find_or_add(struct arrivals *arrivals, const char *name)
{
    struct arrival *arrival = arrival_of(table_find(&arrivals->table, name));
    if (!arrival) {
        size_t size = strlen(name) + 1;
        arrival = memory_zeroed(sizeof *arrival + size);
        table_add(&arrivals->table, &arrival->entry, memcpy(arrival->name, name, size));
        arrivals->counts[ARRIVAL_ABSENT]++;
    }
    return arrival;
}

static void destroy(struct arrivals *arrivals, struct arrival *arrival)
{
    leave(arrivals, arrival);
    table_remove(&arrivals->table, &arrival->entry);
    free(arrival);
    if (arrivals->table.count == 0) { /* An idle daemon keeps nothing of a past flood. */
        table_free(&arrivals->table);
        heap_free(&arrivals->waiting);
        heap_free(&arrivals->ready);
    }
}

/* The file is no longer there, but its name may still be held. */
static void forget(struct arrivals *arrivals, struct arrival *arrival)
{
    if (arrival->jobs == 0) {
        destroy(arrivals, arrival);
        return;
    }
    arrival->evidence = (struct evidence){0};
    arrival->error = 0;
    move(arrivals, arrival, ARRIVAL_ABSENT, OBSTACLE_NONE, 0);
}

void arrivals_free(struct arrivals *arrivals)
{
    for (struct table_node *entry = table_next(&arrivals->table, NULL), *next; entry;
         entry = next) {
        next = table_next(&arrivals->table, entry);
        destroy(arrivals, arrival_of(entry));
    }
    downloads_clear(&arrivals->downloads);
}

bool arrivals_knows(const struct arrivals *arrivals, const char *name)
{
    const struct arrival *arrival = arrival_of(table_find(&arrivals->table, name));
    return arrival && arrival->state != ARRIVAL_ABSENT;
}

static struct evidence weigh(struct evidence evidence, enum sign sign)
{
    switch (sign) {
    case SIGN_CREATED:
        return (struct evidence){.created = true};
    case SIGN_RENAMED:
        return (struct evidence){.renamed = true};
    case SIGN_WRITTEN:
        return (struct evidence){.created = evidence.created, .writing = true};
    case SIGN_CLOSED:
        return (struct evidence){0};
    default:
        return evidence;
    }
}

void arrivals_notice(struct arrivals *arrivals, const char *name, enum sign sign)
{
    struct arrival *arrival = find_or_add(arrivals, name);
    arrival->evidence = weigh(arrival->evidence, sign);
    /* A write costs no look, for there may be thousands: the claim will find the stamp changed. */
    bool worth_a_look = sign != SIGN_WRITTEN && sign != SIGN_LISTED;
    if (arrival->state == ARRIVAL_BUSY)
        arrival->stirred |= worth_a_look;
    else if (arrival->state == ARRIVAL_ABSENT || (worth_a_look && arrival->state != ARRIVAL_UNSEEN))
        move(arrivals, arrival, ARRIVAL_UNSEEN, OBSTACLE_NONE, 0);
}

bool arrivals_confirm(struct arrivals *arrivals, const char *name)
{
    struct arrival *arrival = arrival_of(table_find(&arrivals->table, name));
    if (!arrival || arrival->state == ARRIVAL_ABSENT)
        return false;
    arrival->confirmed = true;
    return true;
}

void arrivals_doubt_others(struct arrivals *arrivals)
{
    for (struct table_node *entry = NULL; (entry = table_next(&arrivals->table, entry));) {
        struct arrival *arrival = arrival_of(entry);
        if (!arrival->confirmed && arrival->state != ARRIVAL_ABSENT)
            arrivals_notice(arrivals, arrival->name, SIGN_TOUCHED);
        arrival->confirmed = false;
    }
}

void arrivals_doubt_signs(struct arrivals *arrivals)
{
    for (struct table_node *entry = NULL; (entry = table_next(&arrivals->table, entry));)
        arrival_of(entry)->evidence = (struct evidence){0};
}

void arrivals_ignore(struct arrivals *arrivals, const char *patterns)
{
    for (struct table_node *entry = table_next(&arrivals->table, NULL), *next; entry;
         entry = next) {
        next = table_next(&arrivals->table, entry);
        if (arrival_of(entry)->state != ARRIVAL_BUSY && names_ignored(patterns, entry->name))
            forget(arrivals, arrival_of(entry));
    }
}

int64_t arrivals_wake(struct arrivals *arrivals, int64_t now)
{
    struct arrival *arrival;
    while ((arrival = first_of(&arrivals->waiting)) && arrival->node.key <= now)
        move(arrivals, arrival, ARRIVAL_READY, arrival->obstacle, 0);
    return arrival ? arrival->node.key : INT64_MAX;
}

struct arrival *arrivals_next_unseen(const struct arrivals *arrivals)
{
    return list_empty(&arrivals->unseen) ? NULL
                                         : list_first(&arrivals->unseen, struct arrival, link);
}

struct arrival *arrivals_next_ready(const struct arrivals *arrivals)
{
    if (arrivals->ready.count > 0)
        return first_of(&arrivals->ready);
    struct arrival *lone = arrivals_next_unseen(arrivals);
    return arrivals->counts[ARRIVAL_UNSEEN] == 1 && lone->evidence.renamed && lone->jobs == 0
               ? lone
               : NULL;
}

static int64_t settled_at(const struct arrivals *arrivals, const struct arrival *arrival)
{
    bool too_short = arrival->stamp.size == 0 && arrivals->settle < LEAST_SETTLE_WHEN_EMPTY;
    return arrival->seen_at + (too_short ? LEAST_SETTLE_WHEN_EMPTY : arrivals->settle);
}

struct sighting arrivals_begin(struct arrivals *arrivals, struct arrival *arrival, int64_t now)
{
    struct sighting sighting = {.name = arrival->name,
                                .evidence = arrival->evidence,
                                .controls = downloads_find(&arrivals->downloads, arrival->name),
                                .no_settle = arrivals->settle == 0};
    if (arrival->state == ARRIVAL_READY) {
        sighting.stamp = arrival->stamp;
        /* Settling starts only once the writer is known to have gone. */
        sighting.settled =
            arrival->obstacle != OBSTACLE_WRITER && now >= settled_at(arrivals, arrival);
    }
    arrival->stirred = false;
    move(arrivals, arrival, ARRIVAL_BUSY, arrival->obstacle, 0);
    return sighting;
}

/* Nothing announces the end of most obstacles, so try again: soon at first, then seldom. */
static void obstruct(struct arrivals *arrivals, struct arrival *arrival, enum obstacle obstacle,
                     int64_t now)
{
    int64_t delay = arrival->obstacle == obstacle ? 2 * (int64_t)arrival->delay : FIRST_DELAY;
    arrival->delay = (int32_t)(delay < arrivals->longest_delay ? delay : arrivals->longest_delay);
    move(arrivals, arrival, ARRIVAL_WAITING, obstacle, now + arrival->delay);
}

static void await_settling(struct arrivals *arrivals, struct arrival *arrival)
{
    move(arrivals, arrival, ARRIVAL_WAITING, OBSTACLE_NONE, settled_at(arrivals, arrival));
}

void arrivals_set_settle(struct arrivals *arrivals, int64_t settle)
{
    arrivals->settle = settle;
    for (struct table_node *entry = NULL; (entry = table_next(&arrivals->table, entry));) {
        struct arrival *arrival = arrival_of(entry);
        if (arrival->state == ARRIVAL_WAITING && arrival->obstacle == OBSTACLE_NONE)
            await_settling(arrivals, arrival);
    }
}

static struct arrival *sighted(const struct sighting *sighting)
{
    return CONTAINER_OF(sighting->name, struct arrival, name);
}

void arrivals_looked(struct arrivals *arrivals, const struct sighting *sighting, int64_t now)
{
    struct arrival *arrival = sighted(sighting);
    arrival->stamp = sighting->stamp;
    arrival->seen_at = now;
    if (arrival->stirred)
        move(arrivals, arrival, ARRIVAL_UNSEEN, OBSTACLE_NONE, 0);
    else if (sighting->finding == FINDING_GONE)
        forget(arrivals, arrival);
    else if (sighting->marked || (arrival->evidence.renamed && sighting->no_settle))
        move(arrivals, arrival, ARRIVAL_READY, OBSTACLE_NONE, 0);
    else
        await_settling(arrivals, arrival);
}

bool arrivals_claimed(struct arrivals *arrivals, const struct sighting *sighting, int64_t now)
{
    struct arrival *arrival = sighted(sighting);
    arrival->jobs += sighting->finding == FINDING_TAKEN;
    if (arrival->stirred) {
        move(arrivals, arrival, ARRIVAL_UNSEEN, OBSTACLE_NONE, 0);
        return false;
    }
    if (sighting->finding == FINDING_TAKEN || sighting->finding == FINDING_GONE) {
        forget(arrivals, arrival);
        return false;
    }

    arrival->stamp = sighting->stamp;
    if (sighting->changed || arrival->obstacle == OBSTACLE_WRITER)
        arrival->seen_at = now;
    if (sighting->finding == FINDING_STUCK) {
        bool news = arrival->error != sighting->error;
        arrival->error = sighting->error;
        obstruct(arrivals, arrival, OBSTACLE_STUCK, now);
        return news;
    }

    arrival->evidence.renamed = false;
    if (sighting->finding == FINDING_WRITER)
        obstruct(arrivals, arrival, OBSTACLE_WRITER, now);
    else if (sighting->finding == FINDING_DOWNLOAD)
        obstruct(arrivals, arrival, OBSTACLE_DOWNLOAD, now);
    else
        await_settling(arrivals, arrival);
    return false;
}

void arrivals_hold(struct arrivals *arrivals, const char *name)
{
    find_or_add(arrivals, name)->jobs++;
}

void arrivals_release(struct arrivals *arrivals, const char *name)
{
    struct arrival *arrival = find_or_add(arrivals, name);
    if (--arrival->jobs > 0)
        return;
    if (arrival->state == ARRIVAL_ABSENT)
        destroy(arrivals, arrival);
    else if (arrival->state == ARRIVAL_BEHIND)
        move(arrivals, arrival, ARRIVAL_READY, arrival->obstacle, 0);
}
