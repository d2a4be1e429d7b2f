#include "solver/generated.h"

#include "solver/oracle.h"

#include "base/memory.h"
#include "harness/pace.h"
#include "harness/promise.h"
#include "support/random.h"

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

/* A fuzzer's own edits seldom leave a long file nearly right. */
static void damage(struct buffer *to, const struct buffer *file, struct random *random)
{
    static const char *const strays[] = {"",  "\n", "\r", "\r\n", " ",      ",",
                                         ";", "\"", "0",  "x",    "/",      ":",
                                         ".", "#",  "//", "\xa0", "\u00ad", "\x1a"};
    size_t place = random_below(random, (uint32_t)file->size), left = file->size - place;
    size_t lost =
        random_below(random, 8) ? random_below(random, 1 + random_below(random, 8)) : left;
    size_t source = random_below(random, (uint32_t)file->size);
    size_t copied = random_below(random, 2) ? 0 : random_below(random, 16);
    buffer_add(to, file->data, place);
    buffer_add_text(to, copied ? "" : strays[random_below(random, COUNT_OF(strays))]);
    buffer_add(to, file->data + source, copied < file->size - source ? copied : 0);
    if (lost < left)
        buffer_add(to, file->data + place + lost, left - lost);
    buffer_text(to);
}

void generated_check(struct printer *printer, struct job *job)
{
    printer_close(printer);
    SCOPED_BUFFER(file);
    buffer_add(&file, job->host->output.arena.data, job->host->output.size);
    buffer_text(&file);
    struct job second = *job; /* An oracle may change it. */
    PROMISE(oracle_check(job, &file), "a generated file is not valid");

    struct random random = {pace_hash(job->input.data, job->input.size)};
    SCOPED_BUFFER(damaged);
    damage(&damaged, &file, &random);
    recognition_check(&oracle_recogniser, &damaged);
    oracle_check(&second, &damaged);
}
