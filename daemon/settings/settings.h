/* The daemon's settings: one table of keys, with their kinds, bounds and defaults.
 *
 * The limits of a job have a table of their own, in host/limits.h. A queue's keys are only
 * collected here, since checking them takes the solvers' manifests. */
#ifndef SETTINGS_SETTINGS_H
#define SETTINGS_SETTINGS_H

#include "host/limits.h"
#include "host/manifest.h"
#include "settings/programs.h"

#define SETTINGS_DEFAULT_SPOOL "/var/spool/spoold"
#define SETTINGS_DEFAULT_IGNORE                                                \
    ".* ~$* *~ [#]*# *.swp *.swo *.swx *___jb_tmp___ *___jb_old___ "           \
    "*.tmp *.part *.partial *.filepart *.writing *._COPYING_ *.gstmp *.!sync " \
    "*.crdownload *.crswap *.opdownload *.download *.fdmdownload *.!qB *.!ut " \
    "*.aria2 *.aria2__temp *.lftp-pget-status *.ytdl *.part-Frag*[0-9] "       \
    "*Zone.Identifier *com.dropbox.attrs Thumbs.db ehthumbs.db desktop.ini"

#define SETTINGS_DAY ((int64_t)24 * 3600 * 1000)
#define SETTINGS_MAX_KEEP (INT64_C(36500) * SETTINGS_DAY)
#define SETTING_UNSET (-1) /* For a quantity whose default follows from another. */

struct queue_key {
    char *key, *value;
    unsigned line;
};

struct queue_section {
    char name[MANIFEST_NAME_SIZE];
    unsigned line;
    struct queue_key *keys;
    size_t key_count;
};

struct cluster_settings {
    char *url, *token_file, *credentials_file;
    char *ca_file, *certificate_file, *key_file;
    int64_t lease;
};

/* A path or a text that is not set is NULL. */
struct settings {
    char *file; /* Where they were read. */
    char *spool, *plugins, *metrics;
    char *ignore;    /* Shell patterns, separated by blanks. */
    int64_t workers; /* For any one queue. Unless it is set, the number of processors. */
    bool has_workers;
    int64_t settle, resume_wait, rescan;
    int64_t keep; /* 0 is for ever. */
    struct limits limits;
    struct cluster_settings cluster;
    struct queue_section *queues;
    size_t queue_count;
    struct program_section *programs;
    size_t program_count;
};

enum setting_kind {
    SETTING_QUANTITY,
    SETTING_TEXT,
    SETTING_PATTERNS,
    SETTING_PATH /* A relative one starts from the settings file's folder. */
};

struct setting_row {
    const char *section, *key;
    size_t offset;
    const char *default_value; /* NULL if there is none, or if it depends on the machine. */
    enum setting_kind kind;
    enum quantity quantity;
    int64_t min, max;
};

/* Ends with a row whose key is NULL. */
extern const struct setting_row setting_rows[];

struct settings *settings_default(void);
void settings_free(struct settings *settings);

/* How many jobs may run at once, over all queues. */
size_t settings_worker_limit(const struct settings *settings);

/* Sets the row's field in the struct that its table describes. `file` is for relative paths. */
MUST_USE bool settings_set_row(void *fields, const struct setting_row *row, const char *file,
                               const char *value, struct problem *problem);

/* Sets one key of any section but a queue's. */
MUST_USE bool settings_set(struct settings *settings, const char *section, const char *key,
                           const char *value, struct problem *problem);

#endif
