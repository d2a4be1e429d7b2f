/* The broker's address, as the setting `url` gives it. No system calls here. */
#ifndef CLUSTER_URL_H
#define CLUSTER_URL_H

#include "base/problem.h"

#define URL_HOST_SIZE 254

struct url {
    char host[URL_HOST_SIZE]; /* An IPv6 address has no brackets. */
    unsigned port;
    bool tls;
    bool loopback; /* Only an address, or "localhost": no resolver is trusted with this. */
};

struct url_text {
    char text[URL_HOST_SIZE + sizeof "nats://[]:65535"];
};

/* Takes nats://HOST[:PORT] and tls://HOST[:PORT]. The problem never quotes `text`, which may hold
 * a secret. */
MUST_USE bool url_parse(struct url *url, const char *text, struct problem *problem);

struct url_text url_show(const struct url *url);

#endif
