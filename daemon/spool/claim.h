/* Looks at files in in/, and takes those that are ready into work/jobs/. */
#ifndef SPOOL_CLAIM_H
#define SPOOL_CLAIM_H

#include "spool/downloads.h"
#include "spool/folders.h"
#include "spool/input.h"

/* Changes whenever the file does. Zero if the file has not been looked at. */
struct stamp {
    uint64_t inode, size;
    int64_t modified, changed; /* ns */
};

enum finding {
    FINDING_GONE, /* Or a folder. */
    FINDING_UNSETTLED,
    FINDING_WRITER,
    FINDING_DOWNLOAD,
    FINDING_STUCK, /* `error` says why it cannot be taken. */
    FINDING_TAKEN,
};

struct sighting {
    const char *name;
    struct evidence evidence;
    const struct control_file *controls;
    bool settled, no_settle;
    struct stamp stamp; /* Going in, the last one seen; coming out, the present one. */

    enum finding finding;
    bool changed;
    bool marked;   /* By `submit` or `retry`, so it need not settle. */
    bool unleased; /* Nothing but events and time could tell whether it has a writer. */
    int error;
};

/* Only takes the stamp: a file that is there is found unsettled. */
void claim_look(struct folders *folders, struct sighting *sighting);

/* Sets `label` and `input` if the file is taken. */
void claim_take(struct folders *folders, struct sighting *sighting, uint64_t max_input,
                struct label *label, struct input *input);

/* Reads the input of a job claimed earlier, and clears away what an earlier attempt left. The
 * error is -ENOENT only if somebody has removed the input. */
void claim_resume(struct spool *spool, const struct label *label, uint64_t max_input,
                  struct input *input);

#endif
