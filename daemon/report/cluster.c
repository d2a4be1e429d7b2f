#include "report/cluster.h"

static json_t *describe_broker(const struct dispatcher *dispatcher)
{
    struct dispatcher_stats stats = dispatcher_stats(dispatcher);
    json_t *broker = value_object();
    value_set_text(broker, "url", stats.url.text);
    value_set(broker, "connected", json_boolean(!stats.trouble));
    if (stats.trouble)
        value_set_text(broker, "error", stats.trouble);
    value_set_count(broker, "machines", stats.roster->count);
    value_set_count(broker, "in_flight", stats.in_flight);
    value_set_count(broker, "sent", stats.sent);
    value_set_count(broker, "lost", stats.lost);
    return broker;
}

static json_t *describe_machine(const struct member *member)
{
    const struct presence *presence = &member->presence;
    json_t *machine = value_object();
    value_set_text(machine, "name", member->name);
    value_set_count(machine, "workers", presence->workers);
    value_set_count(machine, "busy", presence->busy);
    value_set_count(machine, "finished", member->finished);
    json_t *solvers = value_set(machine, "solvers", value_array());
    for (size_t i = 0; i < presence->offer_count; i++) {
        json_t *solver = value_append(solvers, value_object());
        value_set_text(solver, "name", presence->offers[i].solver);
        value_set_text(solver, "version", presence->offers[i].version);
    }
    return machine;
}

static json_t *describe_machines(const struct dispatcher *dispatcher)
{
    const struct roster *roster = dispatcher_stats(dispatcher).roster;
    json_t *machines = value_array();
    for (size_t i = 0; i < roster->count; i++)
        value_append(machines, describe_machine(roster->members[i]));
    return machines;
}

void cluster_describe(json_t *to, const struct dispatcher *dispatcher)
{
    value_set(to, "broker", describe_broker(dispatcher));
    value_set(to, "machines", describe_machines(dispatcher));
}
