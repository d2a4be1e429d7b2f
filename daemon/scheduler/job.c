#include "scheduler/job.h"

#include "base/log.h"

#include <inttypes.h>
#include <string.h>

#define TITLE "job %016" PRIu64 " %s%s%s"
#define TITLE_OF(label) (label)->id, (label)->queue, (label)->queue[0] ? "/" : "", (label)->name

struct job *job_new(const struct label *label, const char *name)
{
    size_t size = strlen(name) + 1;
    struct job *job = memory_zeroed(sizeof *job + size);
    job->commit.delivery.label = *label;
    job->input.payload = PAYLOAD_NONE;
    memcpy(job->name, name, size);
    return job;
}

void job_reset(struct job *job)
{
    route_free(job->route);
    job->route = NULL;
    input_free(&job->input);
    outcome_free(&job->task.outcome);
    solver_config_release(job->task.config);
    job->task = (struct task){.past = job->task.past};
    buffer_free(&job->report);
}

void job_free(struct job *job)
{
    job_reset(job);
    free(job->setback);
    free(job);
}

void job_prepare_delivery(struct job *job)
{
    const struct outcome *outcome = &job->task.outcome;
    struct delivery *delivery = &job->commit.delivery;
    delivery->failed = outcome->verdict != VERDICT_SOLVED;
    if (delivery->failed)
        diagnostic_print(outcome->diagnostic, job->name, &job->report);
    delivery->data = delivery->failed ? job->report.data : outcome->result;
    delivery->size = delivery->failed ? job->report.size : outcome->size;
}

void job_log_end(const struct job *job)
{
    const struct label *label = job_label(job);
    const struct outcome *outcome = &job->task.outcome;
    const struct diagnostic *diagnostic = outcome->diagnostic;
    if (job->recovered)
        log_info(TITLE ": %s before the last stop, and published now", TITLE_OF(label),
                 job->commit.delivery.failed ? "failed" : "solved");
    else if (!diagnostic)
        log_info(TITLE ": solved by %s in %" PRIu64 ".%03u ms, %" PRIu64 " bytes in, %zu out",
                 TITLE_OF(label), job->task.config->solver, outcome->nanoseconds / 1000000,
                 (unsigned)(outcome->nanoseconds / 1000 % 1000), job->input_size, outcome->size);
    else if (diagnostic->line > 0)
        log_notice(TITLE ": failed: line %" PRIu64 ", column %" PRIu64 ": %s", TITLE_OF(label),
                   diagnostic->line, diagnostic->column, diagnostic->message);
    else
        log_notice(TITLE ": failed: %s", TITLE_OF(label), diagnostic->message);
}

void job_log_setback(const struct job *job)
{
    log_warning(TITLE ": waits, and will be tried again: %s", TITLE_OF(job_label(job)),
                job->setback);
}
