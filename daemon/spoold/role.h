/* What the daemon does, apart from being a service. */
#ifndef SPOOLD_ROLE_H
#define SPOOLD_ROLE_H

#include "spoold/configuration.h"

struct service;

struct role {
    /* Returns the role's own state, or NULL. It may leave handles closing on the loop. */
    void *(*start)(struct service *service, uv_loop_t *loop, const struct arguments *arguments,
                   const struct configuration *configuration, struct problem *problem);
    /* A configuration lasts until the next is accepted. One that is refused must change nothing. */
    bool (*reconfigure)(void *state, const struct configuration *configuration,
                        struct problem *problem);
    /* Before a reload, whose workers may need the room that idle ones hold. */
    void (*stop_idle)(void *state);
    /* Every `rescan`; or NULL. */
    void (*tick)(void *state);
    /* One line for `systemctl status`. */
    void (*describe)(void *state, struct buffer *to);
    /* Closes its handles, so that the loop runs out. */
    void (*stop)(void *state);
    void (*free)(void *state);
};

#endif
