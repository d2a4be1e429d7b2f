/* Opens and reads a job's input, or finds why it must be refused. */
#ifndef SPOOL_INPUT_H
#define SPOOL_INPUT_H

#include "host/payload.h"
#include "spool/names.h"
#include "spool/readiness.h"
#include "spool/spool.h"

#include <sys/stat.h>

/* What a claimed file turned out to hold: the first of these that is set. */
struct input {
    int error;      /* A negative errno: the machine failed, or there is a writer. Try again. */
    char *refusal;  /* Why it is no job. */
    bool too_large; /* It was not read. */
    struct payload payload;
};

/* A file that is being examined. Only a regular one is ever opened. */
struct input_file {
    struct stat status;
    int fd;               /* Or -1. While it is open, a writer's open() waits. */
    enum writers writers; /* WRITERS_NONE for what is not a regular file. */
};

/* Returns 0 or a negative errno. An unreadable file is no error. */
MUST_USE int input_open(struct input_file *file, const struct spool *spool, int folder,
                        const char *name);
void input_read(struct input *input, const struct input_file *file, const struct label *label,
                uint64_t max_input);

/* Whether someone has come to write since input_open(). */
bool input_disturbed(const struct input_file *file);

void input_close(struct input_file *file);
void input_free(struct input *input);

#define SCOPED_INPUT_FILE(name) \
    __attribute__((cleanup(input_close))) struct input_file name = {.fd = -1}

#endif
