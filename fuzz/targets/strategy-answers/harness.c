/* Turns the bytes into valid programs, and compares the tournament with the reference's. */
#include "harness/pace.h"
#include "harness/promise.h"
#include "solver/oracle.h"
#include "strategy/strategy.h"

enum { DEEPEST = 30, MOST_PROGRAMS = 150 };

static void add_condition(struct buffer *file, struct choices *choices)
{
    static const char *const subjects[] = {"MY LAST1", "YOUR LAST1", "MY LAST2", "YOUR LAST2"};
    static const char *const claims[] = {"=TRADE", "=CHEAT", "=NULL", "#TRADE", "#CHEAT", "#NULL"};
    static const char *const joints[] = {" THEN ", " AND ", " OR ", " THEN "};
    const char *joint;
    do {
        uint64_t test = choose_below(choices, (uint64_t)4 * 6 * 4);
        joint = joints[test / 24];
        buffer_add_text(file, subjects[test % 4]);
        buffer_add_text(file, claims[test / 4 % 6]);
        buffer_add_text(file, joint);
    } while (joint[1] != 'T');
}

static void add_statement(struct buffer *file, struct choices *choices, int depth)
{
    uint64_t kind = choose_below(choices, depth < DEEPEST ? 4 : 2);
    if (kind < 2) {
        buffer_add_text(file, kind ? "CHEAT" : "TRADE");
        return;
    }
    buffer_add_text(file, "IF ");
    add_condition(file, choices);
    add_statement(file, choices, depth + 1);
    buffer_add_text(file, "\nELSE ");
    add_statement(file, choices, depth + 1);
}

/* The solver slices only large fields, which are slow to compare. This slices any. */
static enum spoold_status solve_sliced(const struct spoold_input *input,
                                       struct spoold_output *output)
{
    return strategy_solve(input, output, tournament_sliced);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    if (choose_below(&job.file, 2))
        job.process = solve_sliced;

    SCOPED_BUFFER(file);
    size_t count = 0;
    for (; job.file.size > 0 && count < MOST_PROGRAMS; count++) {
        add_statement(&file, &job.file, 0);
        buffer_add_text(&file, ".\n");
    }
    buffer_add_text(&file, "#\n");
    if (pace_allows(count * count / 32, data, size))
        oracle_check(&job, &file);
    return 0;
}
