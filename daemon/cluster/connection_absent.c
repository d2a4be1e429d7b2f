/* Takes the place of connection.c in a build without libnats: no connection ever opens. */
#include "cluster/connection.h"

#define REFUSAL                                                                     \
    "this spoold was built without libnats, and runs on one machine only; install " \
    "libnats-dev and build it again"

bool connection_supported(struct problem *problem)
{
    return problem_set(problem, REFUSAL);
}

struct connection *connection_open(const struct access *access, struct problem *problem)
{
    (void)access;
    problem_set(problem, REFUSAL);
    return NULL;
}

size_t connection_max_payload(struct connection *connection)
{
    (void)connection;
    return 0;
}

bool connection_listen(struct connection *connection, const char *subject,
                       struct listener *listener, struct problem *problem)
{
    (void)connection, (void)subject;
    listener->ended(listener);
    return connection_supported(problem);
}

bool connection_send(struct connection *connection, const struct nats_message *nats_message,
                     struct problem *problem)
{
    (void)connection, (void)nats_message;
    return connection_supported(problem);
}

bool connection_make_queue(struct connection *connection, const char *name, const char *subject,
                           int64_t max_age, struct problem *problem)
{
    (void)connection, (void)name, (void)subject, (void)max_age;
    return connection_supported(problem);
}

bool connection_sound(struct connection *connection, struct problem *problem)
{
    (void)connection;
    return connection_supported(problem);
}

void connection_close(struct connection *connection)
{
    (void)connection;
}
