/* Opens and reads a job's input, or finds why it must be refused. */
#ifndef SPOOL_INPUT_H
#define SPOOL_INPUT_H

#include "host/payload.h"
#include "spool/names.h"
#include "spool/readiness.h"
#include "spool/spool.h"
#include "spool/stamp.h"

#include <sys/stat.h>

/* What a file turned out to hold. One that is too large has neither. */
struct input {
    char *refusal; /* Why it is no job. */
    struct payload payload;
};

/* A file that is being examined. Only a regular one is ever opened. */
struct input_file {
    struct stat status;
    int fd;               /* Or -1. While it is open, a writer's open() waits. */
    enum writers writers; /* WRITERS_NONE for what is not a regular file. */
};

/* These return 0 or a negative errno, as which `folder` may be given. The first only takes the
 * status. To the others, an unreadable file is no error. */
MUST_USE int input_stat(struct input_file *file, int folder, const char *name);
MUST_USE int input_open(struct input_file *file, const struct spool *spool, int folder,
                        const char *name);
MUST_USE int input_read(struct input *input, const struct input_file *file,
                        const struct label *label, uint64_t max_input);

/* Whether someone has come to write since input_open(). */
bool input_disturbed(const struct input_file *file);

void input_close(struct input_file *file);
void input_free(struct input *input);

#define SCOPED_INPUT_FILE(name) \
    __attribute__((cleanup(input_close))) struct input_file name = {.fd = -1}

#endif
