/* A solver that is a program: the keys of its [solver NAME] section. */
#ifndef HOST_PROGRAM_H
#define HOST_PROGRAM_H

#include "base/words.h"

struct program {
    struct words command; /* The first is an absolute path. */
    struct words read;    /* Absolute paths. */
    struct words env;     /* KEY=VALUE */
};

#endif
