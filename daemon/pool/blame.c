#include "pool/blame.h"

#include <sys/wait.h>

void blame_limit(struct outcome *outcome, enum verdict verdict, const struct limits *limits)
{
    struct diagnostic *diagnostic = outcome_fail(outcome, verdict);
    if (verdict == VERDICT_TIMED_OUT)
        diagnostic_set(diagnostic, "timed out after %s; the setting 'timeout' allows more",
                       quantity_show(QUANTITY_DURATION, limits->timeout).text);
    else if (verdict == VERDICT_NO_MEMORY)
        diagnostic_set(diagnostic,
                       "out of memory: the limit is %s; the setting 'memory' allows more",
                       quantity_show(QUANTITY_SIZE, limits->memory).text);
    else
        diagnostic_set(diagnostic,
                       "output too large: the limit is %s; the setting 'max_output' allows more",
                       quantity_show(QUANTITY_SIZE, limits->max_output).text);
}

/* No setting gives a probe or `complete` more time, so there is no advice. */
void blame_inspection_time(struct outcome *outcome, int64_t limit)
{
    diagnostic_set(outcome_fail(outcome, VERDICT_TIMED_OUT), "timed out after %s",
                   quantity_show(QUANTITY_DURATION, limit).text);
}

void blame_printing(struct outcome *outcome, int64_t limit)
{
    diagnostic_set(outcome_fail(outcome, VERDICT_OUTPUT_TOO_LARGE),
                   "output too large: the solver printed more than %s on standard output and "
                   "error; the setting 'max_output' allows more",
                   quantity_show(QUANTITY_SIZE, limit).text);
}

void blame_input_size(struct outcome *outcome, int64_t max_input)
{
    diagnostic_set(outcome_fail(outcome, VERDICT_REFUSED),
                   "input too large: the limit is %s; the setting 'max_input' allows more",
                   quantity_show(QUANTITY_SIZE, max_input).text);
}

void blame_garbage(struct outcome *outcome)
{
    diagnostic_set(outcome_fail(outcome, VERDICT_CRASHED),
                   "crashed: the solver wrote garbage on the worker's pipe");
}

void blame_death(struct outcome *outcome, const struct death *death, const struct limits *limits)
{
    if (death->verdict == VERDICT_NO_MEMORY) {
        blame_limit(outcome, death->verdict, limits);
        return;
    }
    struct diagnostic cause;
    if (death->cause)
        diagnostic_set(&cause, "%s", death->cause);
    else
        diagnostic_set_death(&cause, W_EXITCODE((int)death->status, death->signal));
    bool quoted = death->last_line[0] && death->verdict != VERDICT_POSTPONED;
    diagnostic_set(outcome_fail(outcome, death->verdict), "%s%s%s%s%.550s", cause.message,
                   quoted ? "; it last printed: " : "", quoted ? death->last_line : "",
                   death->stack[0] ? "; in " : "", death->stack);
}
