#include "report/cluster.h"

static json_t *describe_broker(const struct dispatcher *dispatcher, size_t machines)
{
    struct dispatcher_stats stats = dispatcher_stats(dispatcher);
    json_t *broker = value_object();
    value_set_text(broker, "url", stats.broker.url);
    value_set(broker, "connected", json_boolean(!stats.broker.error));
    if (stats.broker.error)
        value_set_text(broker, "error", stats.broker.error);
    if (stats.broker.warning)
        value_set_text(broker, "warning", stats.broker.warning);
    value_set_count(broker, "machines", machines);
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

void cluster_describe(json_t *to, const struct dispatcher *dispatcher)
{
    json_t *machines = value_array();
    list_each (link, dispatcher_stats(dispatcher).roster)
        value_append(machines, describe_machine(MEMBER_AT(link)));
    value_set(to, "broker", describe_broker(dispatcher, json_array_size(machines)));
    value_set(to, "machines", machines);
}
