/* Turns the bytes into valid commands, and compares the final world with the reference's. */
#include "blocks/generate.h"
#include "harness/promise.h"
#include "solver/generated.h"

#include <stdlib.h>

enum { MOST_BLOCKS = 128, MOST_COMMANDS = 600 };

/* Starts with a tall pile that is carried about, which the solver cannot afford to label; and at
 * times with more commands than it reads at once. */
static void vary(struct buffer *to, const struct buffer *file, const struct job *job,
                 struct random *random)
{
    static const char *const formats[] = {"judge", "explain", "json", "hdu", "trace"};
    char *commands;
    uint32_t blocks = (uint32_t)strtoul(file->data, &commands, 10);
    uint32_t first = random_below(random, blocks), height = 1 + random_below(random, blocks);
    buffer_format(to, "%u", blocks);
    for (uint32_t block = first + 1; block < first + height; block++)
        buffer_format(to, "\npile %u over %u", block % blocks, first);
    for (uint32_t trips = random_below(random, 16); trips > 0; trips--)
        buffer_format(to, "\npile %u over %u", (first + random_below(random, 4)) % blocks,
                      random_below(random, blocks));
    for (uint32_t more = random_below(random, 16) ? 0 : random_below(random, 2 * MOST_COMMANDS);
         more > 0; more--) {
        buffer_format(to, "\n%s %u", random_below(random, 4) ? "pile" : "move",
                      random_below(random, blocks));
        buffer_format(to, " %s %u", random_below(random, 4) ? "over" : "onto",
                      random_below(random, blocks));
    }
    buffer_add_text(to, commands);
    job_set(job, "format", GENERATED_PICK(random, formats));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    struct chooser chooser = generated_chooser(&job);
    uint64_t blocks = choose(&chooser, 1, MOST_BLOCKS);
    uint64_t commands = job.file.size / 2 < MOST_COMMANDS ? job.file.size / 2 : MOST_COMMANDS;
    struct printer file;
    generated_open(&file, &job);
    PROMISE(blocks_write_job(&file, &chooser, (uint32_t)blocks, commands), "no memory");
    generated_check(&file, &job, vary);
    return 0;
}
