/* Turns the bytes into nearly balanced heaps, and compares winners and moves with a minimax. */
#include "game/generate.h"
#include "game/heap.h"
#include "harness/promise.h"
#include "solver/generated.h"

enum { MOST_CASES = 3 };

/* As a spreadsheet saves it: with cells in quotes, and empty ones. */
static void vary(struct buffer *to, const struct buffer *file, const struct job *job,
                 struct random *random)
{
    static const char *const empty_cells[] = {",", ",,", " ; ;", ",\"\"", ",\"\",", " \"\" \"\" "};
    (void)job;
    for (const char *at = file->data; *at;) {
        int digits = (int)strspn(at, "0123456789"), gap = (int)strcspn(at + digits, "0123456789");
        const char *quote = digits > 0 && random_below(random, 4) == 0 ? "\"" : "";
        bool adds_cell = random_below(random, at[digits] == '\n' ? 3 : 40) == 0;
        buffer_format(to, "%s%.*s%s%s%.*s", quote, digits, at, quote,
                      adds_cell ? GENERATED_PICK(random, empty_cells) : "", gap, at + digits);
        at += digits + gap;
    }
}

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
    generated_check(&file, &job, vary);
    return 0;
}
