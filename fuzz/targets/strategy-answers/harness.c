/* Turns the bytes into valid programs, and compares the tournament with the reference's. */
#include "harness/pace.h"
#include "harness/promise.h"
#include "solver/generated.h"
#include "strategy/generate.h"
#include "strategy/strategy.h"

enum { LONGEST = 2000, MOST_PROGRAMS = 150 };

/* The solver slices only large fields, which are slow to compare. This slices any. */
static enum spoold_status solve_sliced(const struct spoold_input *input,
                                       struct spoold_output *output)
{
    return strategy_solve(input, output, tournament_sliced);
}

/* Words that a program starts with, and signs that mean something in one of the formats. */
static void add_name(struct buffer *to, struct random *random)
{
    static const char *const pieces[] = {
        "TRADE",  "CHEAT",  "Cheat",  "IF MY LAST", "if", "IF YOUR", " ",  " ",     "Ann",
        "2",      "=",      "+",      "-",          "@",  ";",       ",",  "\"",    "\uff1d",
        "\uff0b", "\uff0d", "\uff20", "<",          "&",  "'",       "\\", "\u00e9"};
    static const char *const colons[] = {":", ": ", " : ", ":\n", ": \n", ": // Ann\n", "\uff1a"};
    for (uint32_t count = 1 + random_below(random, 3); count > 0; count--)
        buffer_add_text(to, random_below(random, 8) ? GENERATED_PICK(random, pieces)
                                                    : generated_stray(random));
    buffer_add_text(to, GENERATED_PICK(random, colons));
}

/* With a few names, in any format. */
static void vary(struct buffer *to, const struct buffer *file, const struct job *job,
                 struct random *random)
{
    static const char *const formats[] = {"judge", "explain", "json", "csv", "csv", "html"};
    static const char *const pairs[] = {"1,2",     " 2 , 1 ", "Ann,1", "1,Ann",
                                        "Ann,Ann", "0,1",     "2,9x"};
    uint32_t programs = 0;
    for (const char *at = file->data, *stop; (stop = strchr(at, '.')); at = stop + 2) {
        if (random_below(random, ++programs) < 2)
            add_name(to, random);
        buffer_add(to, at, (size_t)(stop + 2 - at));
    }
    buffer_add_text(to, "#\n");
    job_set(job, "format", GENERATED_PICK(random, formats));
    if (random_below(random, 8) == 0)
        job_set(job, "match", GENERATED_PICK(random, pairs));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    struct chooser chooser = generated_chooser(&job);
    if (choose_one_in(&chooser, 2))
        job.process = solve_sliced;

    struct printer file;
    generated_open(&file, &job);
    size_t count = 0;
    for (; job.file.size > 0 && count < MOST_PROGRAMS; count++)
        strategy_write_program(&file, &chooser, LONGEST);
    printer_text(&file, "#\n");
    if (pace_allows(count * count / 32, data, size))
        generated_check(&file, &job, vary);
    return 0;
}
