/* Reads a job, a batch of cases at a time.
 *
 *     file = cases { case }
 *     case = 15 counts, all on one line
 *
 * Blanks, and at most one comma or semicolon, separate two numbers on a line. */
#ifndef GAME_READER_H
#define GAME_READER_H

#include "game/heap.h"
#include "scanner/scanner.h"
#include "vector/path.h"
#include "vector/streak.h"

#define GAME_SEPARATORS ",;"
#define EMPTY_CELL "\"\"" /* As a program writes it that quotes every cell. */
#define GAME_BATCH 64

struct game_reader {
    struct scanner scanner;
    enum path path;
    struct streak streak;
    uint64_t cases, cases_read;
    bool finished; /* The last case has been read, and nothing follows it. */
    size_t count;
    struct heap heaps[GAME_BATCH];
};

/* Both return false after reporting an error. */
bool game_reader_open(struct game_reader *reader, const struct spoold_input *input,
                      struct spoold_output *output, enum path path);
bool game_reader_next(struct game_reader *reader);

/* Takes one count, bare or in quotes, if there is one at the cursor. */
bool game_read_count(struct scanner *scanner, uint64_t *count);

#endif
