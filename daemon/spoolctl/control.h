/* What pause, resume and cancel share: making requests of the daemon, and waiting for them. */
#ifndef SPOOLCTL_CONTROL_H
#define SPOOLCTL_CONTROL_H

#include "spool/requests.h"
#include "spoolctl/client.h"

struct control {
    struct client client;
    int folder;
    int error;         /* The first: it sticks, and control_commit() reports it. */
    uint64_t deadline; /* For the waits, by uv_hrtime(). */
};

#define SCOPED_CONTROL(name) \
    __attribute__((cleanup(control_close))) struct control name = {.folder = -1}

/* `path` is as for client_open(). Reports its own failure. */
MUST_USE bool control_open(struct control *control, const char *path);
void control_close(struct control *control);

void control_note(struct control *control, int error);
void control_add(struct control *control, const struct operator_request *request);
void control_remove(struct control *control, const struct operator_request *request);

/* Makes the changes durable, and tells the daemon. Reports any failure so far. */
MUST_USE bool control_commit(struct control *control);

enum await_end { AWAIT_DONE, AWAIT_NO_DAEMON, AWAIT_TIMED_OUT };

/* Waits for the daemon to remove the request. */
enum await_end control_await(const struct control *control, const struct operator_request *request);

#endif
