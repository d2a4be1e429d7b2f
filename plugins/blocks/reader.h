/* Reads a job, a batch of commands at a time.
 *
 *     file    = count { command } "quit"
 *     command = ("move" | "pile") block ("onto" | "over") block
 *
 * What a spreadsheet puts between and around its cells separates words, as blanks do.
 */
#ifndef BLOCKS_READER_H
#define BLOCKS_READER_H

#include "blocks/command.h"
#include "scanner/scanner.h"
#include "vector/path.h"
#include "vector/streak.h"

#define BLOCKS_SEPARATORS ",;\""
#define BLOCKS_MAX 1000000
#define BLOCKS_CONTEST_MAX 24
#define BLOCKS_BATCH 512

struct blocks_reader {
    struct scanner scanner;
    enum path path;
    struct streak streak;
    uint32_t blocks;
    bool finished; /* "quit" has been read, and nothing follows it. */
    size_t count;
    struct command commands[BLOCKS_BATCH];
};

/* Both return false after reporting an error. */
bool blocks_reader_open(struct blocks_reader *reader, const struct spoold_input *input,
                        struct spoold_output *output, enum path path);
bool blocks_reader_next(struct blocks_reader *reader);

#endif
