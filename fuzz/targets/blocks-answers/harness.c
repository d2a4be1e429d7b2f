/* Turns the bytes into valid commands, and compares the final world with the reference's. */
#include "harness/promise.h"
#include "solver/oracle.h"

#include <stdio.h>

enum { MOST_COMMANDS = 600 };

static void add_command(struct buffer *file, uint64_t kind, uint64_t a, uint64_t b)
{
    static const char *const verbs[] = {"pile", "move"}, *const places[] = {"over", "onto"};
    file->size += (size_t)snprintf(buffer_room(file, 32), 32, "%s %u %s %u\n", verbs[kind & 1],
                                   (unsigned)a, places[kind >> 1 & 1], (unsigned)b);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    struct choices *choices = &job.file;
    uint64_t blocks = 1 + choose_below(choices, 128);
    SCOPED_BUFFER(file);
    buffer_format(&file, "%u\n", (unsigned)blocks);
    for (size_t count = 0; choices->size > 0 && count < MOST_COMMANDS;) {
        /* One in four is a run that carries a growing pile from block to block, since single
         * commands seldom build the tall piles that make the solver change its method. */
        uint64_t kind = choose_below(choices, 256), run = kind % 16 < 12 ? 1 : 4 * (kind / 16 + 1);
        uint64_t a = choose_below(choices, blocks), b = choose_below(choices, blocks);
        for (; run > 0; run--, count++, a = b, b = (b + 1) % blocks)
            add_command(&file, kind, a, b);
    }
    buffer_add_text(&file, "quit\n");
    oracle_check(&job, &file);
    return 0;
}
