#include "pool/task.h"

#include <unistd.h>

struct diagnostic *outcome_fail(struct outcome *outcome, enum verdict verdict)
{
    uint64_t nanoseconds = outcome->nanoseconds;
    outcome_free(outcome);
    outcome->verdict = verdict;
    outcome->nanoseconds = nanoseconds;
    outcome->diagnostic = memory_zeroed(sizeof *outcome->diagnostic);
    return outcome->diagnostic;
}

void outcome_drop_result(struct outcome *outcome)
{
    if (outcome->in_file)
        close(outcome->file);
    free(outcome->result);
    outcome->result = NULL;
    outcome->in_file = false;
}

void outcome_free(struct outcome *outcome)
{
    outcome_drop_result(outcome);
    free(outcome->diagnostic);
    *outcome = (struct outcome){0};
}
