#include "solver/generated.h"

#include "solver/oracle.h"

#include "harness/promise.h"

static uint64_t below(void *choices, uint64_t bound)
{
    return choose_below(choices, bound);
}

struct chooser generated_chooser(struct job *job)
{
    return (struct chooser){below, &job->file};
}

void generated_open(struct printer *printer, const struct job *job)
{
    output_reset(&job->host->output);
    printer_open(printer, &job->host->output.services);
}

void generated_check(struct printer *printer, struct job *job)
{
    printer_close(printer);
    SCOPED_BUFFER(file);
    buffer_add(&file, job->host->output.arena.data, job->host->output.size);
    buffer_text(&file);
    PROMISE(oracle_check(job, &file), "a generated file is not valid");
}
