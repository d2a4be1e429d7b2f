/* Turns the bytes into nearly balanced heaps, and compares winners and moves with a minimax. */
#include "game/generate.h"
#include "game/heap.h"
#include "harness/promise.h"
#include "solver/generated.h"

enum { MOST_CASES = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    struct chooser chooser = generated_chooser(&job);
    uint64_t cases = choose(&chooser, 1, MOST_CASES);
    char separator = " ,;\t"[choose(&chooser, 0, 3)];
    uint64_t count_max = choose_one_in(&chooser, 2) ? HEAP_COUNT_MAX : HEAP_CONTEST_COUNT_MAX;
    struct printer file;
    generated_open(&file, &job);
    /* The reader's fast paths keep away from both ends of a file. */
    printer_format(&file, "%8u\n", (unsigned)cases);
    while (cases-- > 0)
        game_write_case(&file, &chooser, count_max, separator);
    printer_format(&file, "%*s", choose_one_in(&chooser, 2) ? 0 : 320, "");
    generated_check(&file, &job);
    return 0;
}
