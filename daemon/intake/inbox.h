/* One folder of in/: chooses its next round, and takes in what the round found. */
#ifndef INTAKE_INBOX_H
#define INTAKE_INBOX_H

#include "intake/intake.h"

struct inbox {
    struct list link;
    char queue[MANIFEST_NAME_SIZE];
    bool open; /* False once its queue has been configured away. */
    struct arrivals arrivals;
    int watch_id; /* Or a negative errno; 0 before the first scan. */
    bool wants_scan, wants_making;
    bool just_looked;
    int error;           /* Of the folder as a whole, as last reported. */
    int64_t pause_until; /* No claims until then: the disk takes none. */
    uint64_t noticed;
};

struct inbox *inbox_new(const char *queue);
void inbox_free(struct inbox *inbox);

void inbox_notice(struct inbox *inbox, const char *ignore, const char *name, enum sign sign);

/* Fills in the round, or returns false if there is nothing to do. */
bool inbox_plan(struct inbox *inbox, struct appetite appetite, bool may_scan, int64_t now,
                struct round *round);
void inbox_learn(struct inbox *inbox, const char *ignore, const struct round *round, int64_t now);

#endif
