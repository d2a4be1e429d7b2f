#include "solver/generated.h"

#include "solver/oracle.h"

#include "harness/pace.h"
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

const char *generated_stray(struct random *random)
{
    static const char *const marks[] = {"",   "\n", "\r", "\r\n", " ", "\t",  ",", ";",
                                        "\"", "0",  "x",  "/",    ":", ".",   "#", "|",
                                        "+",  "//", "~",  "a",    "z", "\x1a"};
    static const char *const edges[] = {
        "\x7f",       "\xc2\x80",   "\u00a0",     "\u00ad",    "\u07ff", "\u0800", "\u180a",
        "\u180b",     "\u180f",     "\u200b",     "\u200c",    "\u200d", "\u3000", "\ud7ff",
        "\ue000",     "\ufe00",     "\ufe0f",     "\ufeff",    "\uff01", "\uff5e", "\uffff",
        "\U00010000", "\U000e001f", "\U000e0020", "\U0010ffff"};
    static const char *const malformed[] = {"\x80",
                                            "\xa0",
                                            "\xc1\xbf",
                                            "\xc2",
                                            "\xe0\x9f\xbf",
                                            "\xed\xa0\x80",
                                            "\xed\xbf\xbf",
                                            "\xf0\x8f\xbf\xbf",
                                            "\xf4\x90\x80\x80"};
    uint32_t kind = random_below(random, 8);
    return kind < 5   ? GENERATED_PICK(random, marks)
           : kind < 7 ? GENERATED_PICK(random, edges)
                      : GENERATED_PICK(random, malformed);
}

/* A fuzzer's own edits seldom leave a long file nearly right. */
static void damage(struct buffer *to, const struct buffer *file, struct random *random)
{
    size_t place = random_below(random, (uint32_t)file->size), left = file->size - place;
    size_t lost =
        random_below(random, 8) ? random_below(random, 1 + random_below(random, 8)) : left;
    size_t source = random_below(random, (uint32_t)file->size);
    size_t copied = random_below(random, 2) ? 0 : random_below(random, 16);
    buffer_add(to, file->data, place);
    buffer_add_text(to, copied ? "" : generated_stray(random));
    buffer_add(to, file->data + source, copied < file->size - source ? copied : 0);
    if (lost < left)
        buffer_add(to, file->data + place + lost, left - lost);
    buffer_text(to);
}

void generated_check(struct printer *printer, struct job *job, generated_variant *vary)
{
    printer_close(printer);
    SCOPED_BUFFER(file);
    buffer_add(&file, job->host->output.arena.data, job->host->output.size);
    buffer_text(&file);
    struct job second = *job; /* An oracle may change it. */
    PROMISE(oracle_check(job, &file), "a generated file is not valid");

    struct random random = {pace_hash(job->input.data, job->input.size)};
    SCOPED_BUFFER(variant);
    SCOPED_BUFFER(damaged);
    const struct buffer *copy = &file;
    if (random_below(&random, 2)) {
        vary(&variant, copy, &second, &random);
        buffer_text(&variant);
        copy = &variant;
    }
    if (copy == &file || random_below(&random, 2)) {
        damage(&damaged, copy, &random);
        copy = &damaged;
    }
    recognition_check(&oracle_recogniser, copy);
    oracle_check(&second, copy);
}
