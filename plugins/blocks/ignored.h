/* The commands that did nothing, with their lines, for `explain` and `json`. */
#ifndef BLOCKS_IGNORED_H
#define BLOCKS_IGNORED_H

#include "blocks/command.h"
#include "scanner/format.h"
#include "scanner/position.h"

struct ignored_command {
    struct command command;
    size_t line;
};

struct ignored {
    size_t commands; /* All of them, ignored or not. */
    size_t total, listed;
    struct position position; /* Of the last one listed. */
    struct ignored_command list[EXPLAIN_LIST_MAX];
};

/* `text` is the input that the commands come from. */
void ignored_start(struct ignored *ignored, const char *text);

/* Takes every batch of commands, in order, once it has run. */
void ignored_collect(struct ignored *ignored, const struct command *commands, size_t count);

/* Takes commands that have run when the list was full. */
void ignored_count(struct ignored *ignored, struct tally tally);

#endif
