/* Looks at a job's input, in in/ or in work/jobs/, and claims it if it is as it was last seen. */
#ifndef SPOOL_CLAIM_H
#define SPOOL_CLAIM_H

#include "spool/checksum.h"
#include "spool/downloads.h"
#include "spool/folders.h"
#include "spool/input.h"
#include "spool/workflow.h"

/* Of the first three, each does what the one before does, and more. */
enum check_kind {
    CHECK_STAT,  /* Takes the file's stamp. */
    CHECK_READ,  /* Looks for a writer, and reads the file if it is unchanged. */
    CHECK_CLAIM, /* Moves it into work/jobs/, unless it is there already. */
    CHECK_HASH,  /* As CHECK_READ, but what it reads is the next slice, for the checksum. */
};

enum finding {
    FOUND_NOTHING, /* Or a folder. */
    FOUND_ERROR,
    FOUND_WRITER,
    FOUND_DOWNLOAD,
    FOUND_NO_MARKER,
    FOUND_UNHASHED,  /* Its marker cannot be judged until the checksum is finished. */
    FOUND_NO_DIGEST, /* In its marker. */
    FOUND_MISMATCH,
    FOUND_CHANGED,
    FOUND_UNCHANGED,
};

struct file_check {
    void *owner;
    enum check_kind kind;
    const char *queue, *name;
    bool shortened; /* `name` is the shortened form that the file has in work/jobs/. */
    struct evidence evidence;
    const struct control_file *controls;
    const struct workflow *workflow; /* Not for CHECK_HASH. */
    bool needs_marker;
    bool takes_any_marker;     /* It needs none, but must leave none to vouch for the next file. */
    struct checksum *checksum; /* If the marker must hold this digest; or NULL. */
    uint64_t max_input;        /* A larger file is not read. */
    uint64_t result_size;      /* Of an earlier attempt. Without room for it, another is in vain. */

    uint64_t id;        /* 0 for a file in in/. A claim sets it, whatever it then finds. */
    struct stamp stamp; /* Going in, the last one seen; coming out, the present one. */

    enum finding finding;
    int error;      /* FOUND_ERROR: the negative errno, */
    enum area area; /* and where it happened. */
    bool regular;
    bool took_marker;
    bool marked;        /* By `submit` or `retry`, so it need not wait. */
    bool unleased;      /* Nothing but events and time could tell whether it has a writer. */
    struct input input; /* FOUND_UNCHANGED, unless by CHECK_STAT. The caller frees it. */
};

/* `folders` are those of the check's name. */
void claim_check(struct folders *folders, struct file_check *check);

#endif
