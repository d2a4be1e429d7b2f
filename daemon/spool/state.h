/* The inside of a spool, for the files of spool/ only. */
#ifndef SPOOL_STATE_H
#define SPOOL_STATE_H

#include "spool/spool.h"

#include <pthread.h>
#include <stdatomic.h>

#define MODE_SHARED 02770  /* The group may drop files and collect results. */
#define MODE_VISIBLE 02750 /* The group may look. */

struct spool {
    int root, lock;
    char *path;
    char *lock_path; /* Only the daemon has one. */
    long file_system;
    _Atomic uint64_t last_id, recorded_id;
    _Atomic bool folders_synced; /* Every one that has been made is known to be durable. */
    /* Held while a folder is made, an id recorded, or a name from `output` taken or freed. */
    pthread_mutex_t mutex;
};

#endif
