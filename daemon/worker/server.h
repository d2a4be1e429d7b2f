/* Answers the daemon's requests by calling a plugin, in this process. */
#ifndef WORKER_SERVER_H
#define WORKER_SERVER_H

#include "host/host.h"
#include "worker/channel.h"

struct server {
    struct channel *channel;
    struct host host;
    struct greeting greeting;
    struct arena input;
    struct buffer body;
    uint64_t serial; /* Of the request being answered. */
    int answer_file; /* Unless it is -1, it replaces the socket before the plugin is called. */
};

/* Sets aside all the memory that it will need. */
MUST_USE struct server *server_open(struct channel *channel, const struct setup *setup,
                                    struct problem *problem);

/* One of these is the first message. */
void server_greet(struct server *server);
_Noreturn void server_give_up(struct server *server, const struct problem *problem);

/* Waits for one request, and deals with it. */
void server_answer(struct server *server);

#endif
