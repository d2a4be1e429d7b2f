/* How to reach the broker: the [cluster] section, once it has been found safe. It names the files
 * that hold the secrets, which are read anew for each connection. */
#ifndef CLUSTER_ACCESS_H
#define CLUSTER_ACCESS_H

#include "settings/settings.h"

#include <linux/limits.h>

#define ACCESS_MAX_URLS 16
#define ACCESS_TOKEN_SIZE 1024

struct url {
    char text[280]; /* In full, to be shown and to connect to. */
    char host[254]; /* An IPv6 address has no brackets. */
    bool tls;
    bool loopback; /* Only an address, or "localhost": no resolver is trusted with this. */
};

/* Plain data with no padding, so that it can be copied and compared. A path may be empty. */
struct access {
    int64_t lease;                    /* ms */
    uint64_t url_count;               /* 0 without a [cluster] section. */
    struct url urls[ACCESS_MAX_URLS]; /* The nodes of one broker. */
    char token_file[PATH_MAX], credentials_file[PATH_MAX];
    char ca_file[PATH_MAX], certificate_file[PATH_MAX], key_file[PATH_MAX];
};

/* Takes nats://HOST[:PORT] and tls://HOST[:PORT]; `tls` makes the first mean the second. The
 * problem never quotes `text`, which may hold a secret. */
MUST_USE bool url_parse(struct url *url, const char *text, bool tls, struct problem *problem);

/* Checks all that the settings say about a cluster, with or without a [cluster] section, and that
 * its files can be read. Connects to nothing. */
MUST_USE bool access_make(struct access *access, const struct settings *settings, bool joining,
                          struct problem *problem);

/* `token` has ACCESS_TOKEN_SIZE bytes. Wipe them with explicit_bzero(). */
MUST_USE bool access_read_token(const struct access *access, char *token, struct problem *problem);

#endif
