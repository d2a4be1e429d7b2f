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
        generated_check(&file, &job);
    return 0;
}
