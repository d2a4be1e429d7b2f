/* "Is somebody writing this file?", as a plain function of what is known about it. */
#ifndef SPOOL_READINESS_H
#define SPOOL_READINESS_H

#include <stdbool.h>

/* What the folder's events have told. */
struct evidence {
    bool renamed; /* It came by rename, and nobody has written to it since. */
    bool created; /* It was created here, and has not been closed since. */
    bool writing; /* It was written to, and has not been closed since. */
};

/* What a lease has told. */
enum writers { WRITERS_NONE, WRITERS_SOME, WRITERS_UNKNOWN };

struct file_facts {
    struct evidence evidence;
    enum writers writers;
    bool empty;
    bool restamped; /* Its last change was to its times or its mode, not to its bytes. */
};

bool readiness_has_writer(const struct file_facts *facts);

#endif
