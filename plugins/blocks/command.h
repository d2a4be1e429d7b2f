/* One of the four commands: "move a onto b", "move a over b", "pile a onto b", "pile a over b". */
#ifndef BLOCKS_COMMAND_H
#define BLOCKS_COMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct command {
    const char *source; /* Where it starts in the input. */
    uint32_t a, b;
    bool move;    /* It uncovers a. */
    bool onto;    /* It uncovers b. */
    bool ignored; /* Set by the world: a and b were in one stack. */
};

struct tally {
    size_t commands, ignored;
};

#endif
