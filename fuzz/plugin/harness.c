/* Any plugin: its probe(), its complete(), and its process() under any options that its table
 * allows. Each is called twice, in different surroundings, and must do the same both times. */
#include "base/escape.h"
#include "harness/job.h"
#include "harness/promise.h"
#include "plugin/surroundings.h"

#include <string.h>

#define CONTEXT 32

/* All that the host learns from a plugin about one file. */
struct observation {
    int score;
    bool complete;
    enum verdict verdict;
    size_t error_offset;
    struct buffer text; /* The result, or the error's message. */
};

static struct observation observe(const struct job *job, struct surroundings surroundings)
{
    const struct output *output = &job->host->output;
    struct observation seen = {0};
    surroundings_enter(surroundings, &job->host->output.services);
    seen.score = job_probe(job->file.data, job->file.size);
    seen.complete = job_complete(job->file.data, job->file.size);
    surroundings_fill_stack();
    seen.verdict = job_run(job, job->file.data, job->file.size);
    surroundings_leave();

    seen.error_offset = output->error_offset;
    if (seen.verdict == VERDICT_SOLVED)
        buffer_add(&seen.text, output->arena.data, output->size);
    else
        buffer_add_text(&seen.text, output->diagnostic.message);
    buffer_text(&seen.text);
    return seen;
}

/* What differs between two observations, or NULL. */
static const char *difference(const struct observation *a, const struct observation *b)
{
    if (a->score != b->score)
        return "the probe's score";
    if (a->complete != b->complete)
        return "the answer of complete()";
    if (a->verdict != b->verdict)
        return "the status of process()";
    if (a->error_offset != b->error_offset || a->text.size != b->text.size ||
        memcmp(a->text.data, b->text.data, a->text.size) != 0)
        return a->verdict == VERDICT_SOLVED ? "the output" : "the error";
    return NULL;
}

/* Appends both texts, from a little before the first byte in which they differ. */
static void show_texts(struct buffer *to, const struct buffer *a, const struct buffer *b)
{
    size_t same = 0;
    while (same < a->size && same < b->size && a->data[same] == b->data[same])
        same++;
    if (same == a->size && same == b->size)
        return;
    buffer_format(to, "\nAfter %zu bytes that are the same, the runs wrote:", same);
    size_t start = same > CONTEXT ? same - CONTEXT : 0;
    for (const struct buffer *text = a; text; text = text == a ? b : NULL) {
        buffer_add_text(to, start > 0 ? "\n    ..." : "\n    ");
        escape_bytes(to, text->data + start,
                     (text->size < same + CONTEXT ? text->size : same + CONTEXT) - start);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    struct observation first = observe(&job, (struct surroundings){.fill = 0xff});
    struct observation second = observe(&job, (struct surroundings){.fill = 0, .later = true});
    const char *what = difference(&first, &second);
    if (what) {
        SCOPED_BUFFER(texts);
        show_texts(&texts, &first.text, &second.text);
        struct observation third = observe(&job, (struct surroundings){0xff, .later = true});
        PROMISE(difference(&first, &third), "uninitialised memory decides %s%s", what,
                buffer_text(&texts));
        promise_broken("two runs of one input differ in %s. It depends on the clock, on chance, on "
                       "an address, or on what an earlier job left behind%s",
                       what, buffer_text(&texts));
    }
    buffer_free(&first.text);
    buffer_free(&second.text);
    return 0;
}
