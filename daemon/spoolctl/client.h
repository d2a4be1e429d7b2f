/* What the commands that work on a spool start with: the spool, and what its daemon last told. */
#ifndef SPOOLCTL_CLIENT_H
#define SPOOLCTL_CLIENT_H

#include "report/value.h"
#include "settings/settings.h"
#include "spool/names.h"
#include "spool/spool.h"
#include "spool/workflow.h"

#define CLIENT_SPOOL_FLAG(variable)                                             \
    {                                                                           \
        .name = "spool", .argument = "DIR",                                     \
        .help = "use this spool, not $SPOOLD_SPOOL or " SETTINGS_DEFAULT_SPOOL, \
        .value = (variable)                                                     \
    }

struct client {
    const char *path;
    struct spool *spool;
    json_t *snapshot; /* Any JSON at all, or NULL. */
    char *ignore;
};

/* `path` is NULL for $SPOOLD_SPOOL, or else the default. Reports its own failure. */
MUST_USE bool client_open(struct client *client, const char *path);
void client_close(struct client *client);

/* Reads the snapshot again. */
void client_refresh(struct client *client);

bool client_has_daemon(const struct client *client);

/* The snapshot's part for this queue, or NULL. */
const json_t *client_queue(const struct client *client, const char *queue);

/* The queue's keys, as the daemon last told them. */
struct workflow client_workflow(const struct client *client, const char *queue);

/* Whether the daemon serves this folder of in/, or did when it last ran. "" is in/ itself. */
bool client_is_queue(const struct client *client, const char *queue);

/* The same, or it is gone from the settings and may still have jobs, a pause or a history. */
bool client_was_queue(const struct client *client, const char *queue);

/* Says that there is no such queue, and which there are. Returns the exit status. */
int client_refuse_queue(const struct client *client, const char *queue);

/* Whether the daemon would take a file of this name. */
MUST_USE bool client_check_name(const struct client *client, const char *queue, const char *name,
                                struct problem *problem);

/* Why a file could not be put into in/, from the negative errno. */
const char *client_explain(int error);

/* When the value of --timeout runs out, by uv_hrtime(); never, for NULL. Exits if it is wrong. */
uint64_t client_deadline(const char *command, const char *timeout);

/* The reverse of client_title(). All of it is the name, unless it starts with a queue's. */
struct label client_parse_title(const struct client *client, const char *title);

/* "QUEUE/NAME", or "NAME". Replaces the buffer's contents. */
const char *client_title(struct buffer *title, const char *queue, const char *name);

#endif
