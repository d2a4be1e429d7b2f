/* Turns the bytes into nearly balanced heaps, and compares winners and moves with a minimax. */
#include "game/generate.h"
#include "game/heap.h"
#include "harness/promise.h"
#include "solver/generated.h"

#include <stdlib.h>

enum { MOST_CASES = 3 };

/* As a spreadsheet saves it: with cells in quotes, and empty ones. Of a long file, few are. */
static void add_cells(struct buffer *to, const char *text, uint32_t rarity, struct random *random)
{
    static const char *const empty_cells[] = {",", ",,", " ; ;", ",\"\"", ",\"\",", " \"\" \"\" "};
    for (const char *at = text; *at;) {
        int digits = (int)strspn(at, "0123456789"), gap = (int)strcspn(at + digits, "0123456789");
        const char *quote = digits > 0 && random_below(random, 4 * rarity) == 0 ? "\"" : "";
        bool adds_cell = random_below(random, (at[digits] == '\n' ? 3 : 40) * rarity) == 0;
        buffer_format(to, "%s%.*s%s%s%.*s", quote, digits, at, quote,
                      adds_cell ? GENERATED_PICK(random, empty_cells) : "", gap, at + digits);
        at += digits + gap;
    }
}

/* At times with its cases so often that the solver reads them in several parts. */
static void vary(struct buffer *to, const struct buffer *file, const struct job *job,
                 struct random *random)
{
    (void)job;
    char *cases;
    unsigned long count = strtoul(file->data, &cases, 10);
    uint32_t copies = random_below(random, 16) ? 1 : 1 + random_below(random, 64);
    SCOPED_BUFFER(text);
    buffer_format(&text, "%16lu", count * copies);
    for (uint32_t i = 0; i < copies; i++)
        buffer_add_text(&text, cases);
    add_cells(to, buffer_text(&text), copies * copies, random);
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
    printer_format(&file, "%16u\n", (unsigned)cases);
    while (cases-- > 0)
        game_write_case(&file, &chooser, count_max, separator);
    printer_format(&file, "%*s", choose_one_in(&chooser, 2) ? 0 : 320, "");
    generated_check(&file, &job, vary);
    return 0;
}
