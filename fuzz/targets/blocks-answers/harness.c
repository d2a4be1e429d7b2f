/* Turns the bytes into valid commands, and compares the final world with the reference's. */
#include "blocks/generate.h"
#include "harness/promise.h"
#include "solver/generated.h"

enum { MOST_BLOCKS = 128, MOST_COMMANDS = 600 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    struct chooser chooser = generated_chooser(&job);
    uint64_t blocks = choose(&chooser, 1, MOST_BLOCKS);
    uint64_t commands = job.file.size / 2 < MOST_COMMANDS ? job.file.size / 2 : MOST_COMMANDS;
    struct printer file;
    generated_open(&file, &job);
    PROMISE(blocks_write_job(&file, &chooser, (uint32_t)blocks, commands), "no memory");
    generated_check(&file, &job);
    return 0;
}
