/* What the daemon and a worker say to each other, over a socket that is the worker's descriptor 3.
 *
 * The daemon sends SETUP, and the worker answers READY or UNUSABLE. Then the daemon sends requests,
 * several at a time, and the worker answers each in turn under the request's serial number. OPTIONS
 * and TRIM get no answer. */
#ifndef WIRE_MESSAGE_H
#define WIRE_MESSAGE_H

#include "host/diagnostic.h"
#include "host/limits.h"
#include "host/options.h"
#include "host/verdict.h"
#include "wire/field.h"

#include <linux/limits.h>

#define MESSAGE_FD 3
#define PLUGIN_FD 4 /* A worker starts with the plugin's sealed copy here, if it has a plugin. */
#define MESSAGE_HEADER_SIZE (3 * FIELD_NUMBER_SIZE)
#define MESSAGE_MAX_BODY ((size_t)64 << 10) /* For every type but RESULT. */

enum message_type {
    MESSAGE_SETUP,      /* struct setup */
    MESSAGE_PROBE,      /* the first bytes of an input */
    MESSAGE_SOLVE,      /* a small input */
    MESSAGE_SOLVE_FILE, /* the size of a large input; its descriptor comes with the message */

    MESSAGE_READY,      /* struct greeting */
    MESSAGE_UNUSABLE,   /* why the plugin cannot be loaded, as text */
    MESSAGE_SCORE,      /* the probe's answer */
    MESSAGE_RESULT,     /* the result itself */
    MESSAGE_FAILURE,    /* a verdict and a diagnostic */
    MESSAGE_FORBIDDEN,  /* from the crash handler: the number of a system call */
    MESSAGE_STARVED,    /* from the crash handler: it crashed just after an allocation had failed */
    MESSAGE_OVERFLOWED, /* from the crash handler: it ran out of stack */
    MESSAGE_COPIED,     /* it has its copy of a large input, and now calls the plugin */

    MESSAGE_COMPLETE,      /* as SOLVE; the answer is a SCORE of 1 or 0 */
    MESSAGE_COMPLETE_FILE, /* as SOLVE_FILE */
    MESSAGE_GENERATE,      /* a seed and a size; answered as SOLVE is */
    MESSAGE_OPTIONS,       /* for the jobs that follow, as text; until then the defaults hold */
    MESSAGE_TRIM,          /* the worker is idle, and should give back its free memory */
};

struct message_header {
    enum message_type type;
    uint64_t serial, size;
};

struct setup {
    char path[PATH_MAX]; /* Where the plugin was found, or empty if there is none. */
    uint64_t memory, max_input, max_output;
    uint64_t parent;
};

struct greeting {
    struct manifest manifest;
    bool has_landlock;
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
void message_put_greeting(struct buffer *to, const struct manifest *manifest, bool has_landlock);
void message_get_greeting(struct cursor *cursor, struct greeting *greeting);
void message_put_failure(struct buffer *to, enum verdict verdict,
                         const struct diagnostic *diagnostic);
enum verdict message_get_failure(struct cursor *cursor, struct diagnostic *diagnostic);

#endif
