/* One batch of blocking work on one folder of in/. It is filled in on the loop, run on another
 * thread, and read on the loop again; it points to nothing that changes meanwhile. */
#ifndef INTAKE_ROUND_H
#define INTAKE_ROUND_H

#include "intake/watch.h"
#include "spool/listing.h"

enum round_kind { ROUND_SCAN, ROUND_LOOK, ROUND_CLAIM };

struct claimed {
    struct label label;
    struct input input;
};

struct round {
    enum round_kind kind;
    struct spool *spool;
    const char *queue;

    /* A scan */
    const struct watch *watch;
    bool making; /* Make the queue's folders first, if they are missing. */
    struct listing listing;
    int watch_id; /* Or a negative errno. */
    int error;
    enum area area; /* Where the error was. */
    struct problem problem;

    /* A look or a claim */
    struct sighting *sightings;
    size_t count;
    uint64_t max_input;
    struct claimed *claimed; /* One for each sighting. */
};

void round_run(struct round *round);

/* Not the inputs that were claimed, which are the caller's. */
void round_free(struct round *round);

#endif
