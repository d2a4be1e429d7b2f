/* Turns the bytes into sums of small boards, and compares the answers with a minimax. */
#include "domineering/generate.h"
#include "harness/promise.h"
#include "solver/generated.h"

enum { MOST_POSITIONS = 2, LONGEST_SIDE = 11, MOST_FREE = 28 };

/* With other signs, with a line end between two rows, and with a board at or beyond the limits. */
static void vary(struct buffer *to, const struct buffer *file, const struct job *job,
                 struct random *random)
{
    static const char *const starts[] = {
        "", "", "", "", "128x1+", "1x129+", "129x1 +", "16x8 +", "43 x 3+", "0x1\n", "1x0\n"};
    static const char *const times[] = {"x", " X ", "\u00d7"};
    static const char *const bars[] = {"|", " | ", "\n", " \r\n\t"};
    job_set(job, "value", random_below(random, 2) ? "yes" : "no");
    const char *bar = GENERATED_PICK(random, bars);
    buffer_add_text(to, GENERATED_PICK(random, starts));
    for (const char *at = file->data; *at; at++) {
        if (*at == 'x' || *at == '|')
            buffer_add_text(to, *at == '|' ? bar : GENERATED_PICK(random, times));
        else
            buffer_add(to, at, 1);
    }
}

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
    generated_check(&file, &job, vary);
    return 0;
}
