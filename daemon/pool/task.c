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

void outcome_free(struct outcome *outcome)
{
    if (outcome->in_file)
        close(outcome->file);
    free(outcome->result);
    free(outcome->diagnostic);
    *outcome = (struct outcome){0};
}
