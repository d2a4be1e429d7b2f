/* What the daemon and a worker say to each other, over a socket that is the worker's descriptor 3.
 *
 * The daemon sends SETUP, and the worker answers READY or UNUSABLE. Then the daemon sends requests,
 * several at a time, and the worker answers each in turn under the request's serial number.
 * OPTIONS, NAME and TRIM get no answer. The daemon ends a worker by hanging up. */
#ifndef WIRE_MESSAGE_H
#define WIRE_MESSAGE_H

#include "host/diagnostic.h"
#include "host/limits.h"
#include "host/options.h"
#include "host/program.h"
#include "host/verdict.h"
#include "wire/field.h"

#include <linux/limits.h>

#define MESSAGE_FD 3
#define PLUGIN_FD 4 /* A worker starts with the plugin's sealed copy here, if it has a plugin. */
#define PLUGIN_PATH "/proc/self/fd/4"
#define MESSAGE_HEADER_SIZE (3 * FIELD_NUMBER_SIZE)
#define MESSAGE_MAX_BODY ((size_t)64 << 10) /* For every type but RESULT. */

/* A plugin may die in mid-message, so its supervisor cannot use the socket. To say why a worker
 * ends, it exits with this status plus a verdict, and the last that it prints is a NUL, the cause,
 * a NUL and the stack. */
#define MESSAGE_EXIT_BASE 64

enum message_type {
    MESSAGE_SETUP,      /* struct setup */
    MESSAGE_PROBE,      /* the first bytes of an input */
    MESSAGE_SOLVE,      /* a small input */
    MESSAGE_SOLVE_FILE, /* a large input's size, and whether to map it; its descriptor comes too */

    MESSAGE_READY,       /* struct greeting */
    MESSAGE_UNUSABLE,    /* why the plugin cannot be loaded, as text */
    MESSAGE_SCORE,       /* the probe's answer */
    MESSAGE_RESULT,      /* the result itself */
    MESSAGE_FAILURE,     /* a verdict and a diagnostic */
    MESSAGE_RESULT_FILE, /* the size of a program's large result; its descriptor comes with it */
    MESSAGE_STARTED,     /* it has read a large input in, and now calls the plugin */

    MESSAGE_COMPLETE,      /* as SOLVE; the answer is a SCORE of 1 or 0 */
    MESSAGE_COMPLETE_FILE, /* as SOLVE_FILE */
    MESSAGE_GENERATE,      /* a seed and a size; answered as SOLVE is */
    MESSAGE_OPTIONS,       /* for the jobs that follow, as text; until then the defaults hold */
    MESSAGE_NAME,          /* of the job that follows, for a program, as text */
    MESSAGE_TRIM,          /* the worker is idle, and should give back its free memory */
};

struct message_header {
    enum message_type type;
    uint64_t serial, size;
};

struct setup {
    char path[PATH_MAX]; /* Where the plugin or the program was found, or empty if there is none. */
    struct program program;
    struct words hidden;      /* Paths that no solver may read. */
    char temporary[PATH_MAX]; /* The folder for scratch folders. */
    char results[PATH_MAX];   /* The folder for large results, or empty. */
    uint64_t memory, max_input, max_output;
};

struct greeting {
    struct manifest manifest;
    bool has_landlock;
    bool one_job; /* The worker cannot give a second job a fresh process. */
};

void message_put_header(struct buffer *to, struct message_header header);
MUST_USE bool message_get_header(const char data[static MESSAGE_HEADER_SIZE],
                                 struct message_header *header);

/* Appends a header and its body. */
void message_put(struct buffer *to, enum message_type type, uint64_t serial, const char *body,
                 size_t size);

/* Bodies. What a `get` leaves is within bounds even if the cursor fails. */
void message_put_setup(struct buffer *to, const struct setup *setup);
void message_get_setup(struct cursor *cursor, struct setup *setup);
void message_put_greeting(struct buffer *to, const struct greeting *greeting);
void message_get_greeting(struct cursor *cursor, struct greeting *greeting);
void message_put_failure(struct buffer *to, enum verdict verdict,
                         const struct diagnostic *diagnostic);
enum verdict message_get_failure(struct cursor *cursor, struct diagnostic *diagnostic);

#endif
