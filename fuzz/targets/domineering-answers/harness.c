/* Turns the bytes into sums of small boards, and compares the answers with a minimax. */
#include "domineering/generate.h"
#include "harness/promise.h"
#include "solver/generated.h"

enum { MOST_POSITIONS = 2, LONGEST_SIDE = 11, MOST_FREE = 28 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    struct chooser chooser = generated_chooser(&job);
    struct printer file;
    generated_open(&file, &job);
    for (uint64_t left = choose(&chooser, 1, MOST_POSITIONS); left > 0; left--)
        domineering_write_position(&file, &chooser, (unsigned)choose(&chooser, 1, MOST_FREE),
                                   LONGEST_SIDE);
    printer_text(&file, "end\n");
    generated_check(&file, &job);
    return 0;
}
