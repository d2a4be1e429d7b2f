/* Replaces connection.c in a build without libnats, where access_make() refuses any cluster. */
#include "cluster/connection.h"

bool connection_supported(struct problem *problem)
{
    return problem_set(problem, "this spoold was built without libnats, and runs on one machine "
                                "only; install libnats-dev and build it again");
}

struct connection *connection_open(uv_loop_t *loop, const struct connection_options *options)
{
    (void)loop, (void)options;
    return NULL;
}

void connection_send(struct connection *connection, const struct nats_message *message)
{
    (void)connection, (void)message;
}

void connection_close(struct connection *connection)
{
    (void)connection;
}
