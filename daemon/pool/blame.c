#include "pool/blame.h"

#include <inttypes.h>
#include <seccomp.h>
#include <signal.h>
#include <string.h>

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

void blame_system_call(struct outcome *outcome, int number)
{
    char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number);
    diagnostic_set(outcome_fail(outcome, VERDICT_FORBIDDEN),
                   "forbidden system call: %s (%d); a solver may only compute",
                   name ? name : "unknown", number);
    free(name);
}

void blame_stack(struct outcome *outcome)
{
    diagnostic_set(outcome_fail(outcome, VERDICT_CRASHED),
                   "crashed: stack overflow (SIGSEGV); a solver's stack holds %s",
                   quantity_show(QUANTITY_SIZE, LIMITS_STACK).text);
}

void blame_garbage(struct outcome *outcome)
{
    diagnostic_set(outcome_fail(outcome, VERDICT_CRASHED),
                   "crashed: the solver wrote garbage on the worker's pipe");
}

void blame_death(struct outcome *outcome, int64_t status, int signal, const char *last_line)
{
    if (signal == SIGSYS) {
        diagnostic_set(outcome_fail(outcome, VERDICT_FORBIDDEN),
                       "forbidden system call; a solver may only compute");
        return;
    }

    SCOPED_BUFFER(cause);
    const char *name = sigabbrev_np(signal);
    if (signal == 0)
        buffer_format(&cause, "the solver exited with status %" PRId64, status);
    else if (name)
        buffer_format(&cause, "%s (SIG%s)", sigdescr_np(signal), name);
    else
        buffer_format(&cause, "signal %d", signal);
    if (signal == SIGKILL)
        buffer_add_text(&cause, ", perhaps because the machine ran out of memory");
    if (last_line[0])
        buffer_format(&cause, "; it last printed: %s", last_line);
    diagnostic_set(outcome_fail(outcome, VERDICT_CRASHED), "crashed: %s", buffer_text(&cause));
}
