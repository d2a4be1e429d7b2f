/* How to reach the broker: the [cluster] section, once it has been found safe. It names the files
 * that hold the secrets, which are read anew for each connection. */
#ifndef CLUSTER_ACCESS_H
#define CLUSTER_ACCESS_H

#include "cluster/url.h"
#include "settings/settings.h"

#include <linux/limits.h>

/* Plain data, so that a thread can have its own copy. A path that is not set is empty. */
struct access {
    struct url url;
    char token_file[PATH_MAX], credentials_file[PATH_MAX];
    char ca_file[PATH_MAX], certificate_file[PATH_MAX], key_file[PATH_MAX];
};

/* Wipe it with explicit_bzero(). */
struct token {
    char text[1024];
};

/* Checks all that the settings say about a cluster, with or without a [cluster] section, and that
 * its files can be read. Connects to nothing. Leaves access->url.host empty if there is none. */
MUST_USE bool access_make(struct access *access, const struct settings *settings, bool joining,
                          struct problem *problem);

static inline bool access_given(const struct access *access)
{
    return access->url.host[0] != '\0';
}

bool access_equal(const struct access *a, const struct access *b);

MUST_USE bool access_read_token(const struct access *access, struct token *token,
                                struct problem *problem);

#endif
