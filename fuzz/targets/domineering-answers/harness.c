/* Turns the bytes into sums of small boards, and compares the answers with a minimax. */
#include "harness/promise.h"
#include "solver/oracle.h"

enum { MOST_POSITIONS = 2, MOST_BOARDS = 5, LONGEST_SIDE = 11, MOST_FREE = 28 };

/* Cells are free until `room` is spent, unless the next bit says that they are taken. */
static void add_board(struct buffer *file, struct choices *choices, unsigned *room)
{
    uint64_t rows = 1 + choose_below(choices, LONGEST_SIDE);
    uint64_t columns = 1 + choose_below(choices, LONGEST_SIDE);
    for (uint64_t row = 0; row < rows; row++) {
        uint64_t taken = choose_below(choices, (uint64_t)1 << columns);
        if (row > 0)
            buffer_add_text(file, "|");
        for (uint64_t column = 0; column < columns; column++) {
            bool free = *room > 0 && !(taken >> column & 1);
            *room -= free;
            buffer_add_text(file, free ? "." : "#");
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    SCOPED_BUFFER(file);
    for (uint64_t left = 1 + choose_below(&job.file, MOST_POSITIONS); left > 0; left--) {
        unsigned room = 1 + (unsigned)choose_below(&job.file, MOST_FREE);
        for (uint64_t boards = 1 + choose_below(&job.file, MOST_BOARDS); boards > 0; boards--) {
            add_board(&file, &job.file, &room);
            buffer_add_text(&file, boards > 1 ? " + " : "\n\n");
        }
    }
    buffer_add_text(&file, "end\n");
    oracle_check(&job, &file);
    return 0;
}
