/* Turns the bytes into nearly balanced heaps, and compares winners and moves with a minimax.
 *
 * A heap is a few boards that decide it, hidden among any number of pairs that cancel. */
#include "game/reference.h"
#include "harness/promise.h"
#include "solver/oracle.h"

#include <inttypes.h>

enum { MOST_CASES = 3, MOST_DECIDING = 6 };

/* Of any length, and below 2^46, so that 14 of them stay within 10^15. */
static uint64_t choose_count(struct choices *choices)
{
    return choose_below(choices, (uint64_t)1 << choose_below(choices, 47));
}

static void add_heap(struct buffer *file, struct choices *choices, char separator)
{
    uint64_t counts[REFERENCE_TYPES] = {0};
    for (uint64_t boards = choose_below(choices, MOST_DECIDING + 1); boards > 0; boards--)
        counts[choose_below(choices, REFERENCE_TYPES)]++;
    for (uint64_t kinds = choose_below(choices, 8); kinds > 0; kinds--) {
        int type = 1 + (int)choose_below(choices, REFERENCE_TYPES);
        uint64_t pairs = choose_count(choices);
        counts[type - 1] += pairs;
        /* A misread count cancels as well as a true one, so now and then its opposite differs.
         * The minimax then has no say, but the plain reader does. */
        counts[reference_game_opposite(type) - 1] +=
            choose_below(choices, 4) == 3 ? choose_count(choices) : pairs;
    }
    for (int type = 0; type < REFERENCE_TYPES; type++)
        buffer_format(file, "%" PRIu64 "%c", counts[type],
                      type + 1 < REFERENCE_TYPES ? separator : '\n');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    uint64_t cases = 1 + choose_below(&job.file, MOST_CASES);
    char separator = " ,;\t"[choose_below(&job.file, 4)];
    SCOPED_BUFFER(file);
    /* The reader's fast paths keep away from both ends of a file. */
    buffer_format(&file, "%8" PRIu64 "\n", cases);
    while (cases-- > 0)
        add_heap(&file, &job.file, separator);
    buffer_format(&file, "%*s", choose_below(&job.file, 2) ? 0 : 320, "");
    oracle_check(&job, &file);
    return 0;
}
