#include "solver/solver.h"

#include "harness/promise.h"
#include "harness/shown.h"
#include "scanner/scanner.h"
#include "solver/layout.h"
#include "solver/refusal.h"
#include "solver/work.h"
#include "support/failing_allocator.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool repeats(const struct job *job, const struct result *first)
{
    const struct output *output = &job->host->output;
    if (output->verdict != VERDICT_SOLVED || first->verdict != VERDICT_SOLVED)
        return output->verdict == first->verdict;
    return output->size == first->text.size &&
           memcmp(output->arena.data, first->text.data, output->size) == 0;
}

/* Whether the solver has the option, and it is not at its default. */
static bool is_set(const struct job *job, const char *name)
{
    const struct manifest_option *option = manifest_find_option(&job->host->manifest, name);
    return option && strcmp(job_text(job, name), option->default_value) != 0;
}

static void try_layout(const struct job *job, const struct buffer *file, const struct result *first,
                       size_t seed)
{
    /* `strict` is about the layout, and `match` about the letters of names. */
    if (is_set(job, "strict") || is_set(job, "match"))
        return;
    SCOPED_BUFFER(varied);
    layout_vary(&varied, file, seed);
    enum verdict verdict = job_run(job, buffer_text(&varied), varied.size);
    /* The other formats may name lines and columns, which a layout does change. */
    bool has_places = !result_has_format(first, "judge") && !result_has_format(first, "hdu");
    PROMISE(has_places ? verdict == first->verdict : repeats(job, first),
            "the layout changed the outcome");
}

static void try_allocation(const struct job *job, const struct buffer *file,
                           const struct result *first, size_t nth)
{
    struct job starved = *job;
    starved.process = allocator_wrap(job->process, nth);
    enum verdict verdict = job_run(&starved, file->data, file->size);
    PROMISE((allocator_disarm() && verdict == VERDICT_NO_MEMORY) || repeats(job, first),
            "a failed allocation changed the outcome, and was not reported");
}

static void try_limit(const struct job *job, const struct buffer *file, const struct result *first,
                      size_t limit)
{
    struct output *output = &job->host->output;
    size_t usual = output->limit;
    output->limit = limit < usual ? limit : usual;
    enum verdict verdict = job_run(job, file->data, file->size);
    if (first->verdict == VERDICT_SOLVED)
        PROMISE(first->text.size > output->limit ? verdict == VERDICT_OUTPUT_TOO_LARGE
                                                 : repeats(job, first),
                "max_output was not kept to exactly");
    output->limit = usual;
}

static void try_budget(const struct job *job, const struct buffer *file, const struct result *first,
                       size_t kibibytes)
{
    size_t usual = job->host->memory_limit;
    job->host->memory_limit = kibibytes < usual >> 10 ? kibibytes << 10 : usual;
    enum verdict verdict = job_run(job, file->data, file->size);
    job->host->memory_limit = usual;
    /* The other formats may name a move, and a search with less room may find another. */
    PROMISE(verdict == VERDICT_NO_MEMORY ||
                (first->format == FORMAT_JUDGE ? repeats(job, first) : verdict == first->verdict),
            "a lower memory limit changed the outcome");
}

static void run_again(struct job *job, const struct buffer *file, const struct result *first)
{
    if (job->words.size == 0)
        return;
    char *kind = choose_text(&job->words, ' '), *digits = choose_text(&job->words, ' ');
    size_t number = strtoul(digits, NULL, 10);
    if (kind[0] == 'a')
        try_allocation(job, file, first, number);
    else if (kind[0] == 'b')
        try_budget(job, file, first, number);
    else if (kind[0] == 'm')
        try_limit(job, file, first, number);
    else
        try_layout(job, file, first, number);
    free(kind);
    free(digits);
}

static void take_error(struct result *result, const struct diagnostic *diagnostic, bool needs_place)
{
    buffer_add_text(&result->text, diagnostic->message);
    PROMISE(diagnostic->line > 0 || !needs_place, "an error has no place: %s", diagnostic->message);
    PROMISE(strstr(diagnostic->message, "expected ") && strstr(diagnostic->message, "found "),
            "an error lacks what was expected or found: %s", diagnostic->message);
}

static void take_output(struct result *result, const struct output *output)
{
    struct buffer *text = &result->text;
    buffer_add(text, output->arena.data, output->size);
    shown_lines(text->data, text->size);
    PROMISE(text->size == 0 || text->data[text->size - 1] == '\n', "the last line has no end");
    if (result->format == FORMAT_JSON) {
        json_error_t error;
        result->json = json_loads(buffer_text(text), JSON_REJECT_DUPLICATES, &error);
        PROMISE(result->json, "the result is not JSON: %s", error.text);
    }
}

/* A probe sees only the head, which in a long file may be all blanks, comments or leading zeros. */
static bool head_shows_format(const struct buffer *file)
{
    if (file->size <= SPOOLD_PROBE_SIZE)
        return true;
    const struct buffer head = {.data = file->data, .size = SPOOLD_PROBE_SIZE};
    size_t words = 0;
    for (size_t i = 1; i < head.size; i++)
        words += isalnum((unsigned char)head.data[i]) && !isalnum((unsigned char)head.data[i - 1]);
    return words > 64 && layout_is_plain(&head, "/:");
}

struct result solver_run(struct job *job, const struct buffer *file)
{
    uint64_t before = work_done();
    struct result result = {.verdict = job_run(job, file->data, file->size),
                            .format = (enum format)job_option(job, "format"),
                            .format_name = job_text(job, "format")};
    result.work = work_done() - before;
    PROMISE(result.verdict != VERDICT_SOLVED || !head_shows_format(file) ||
                job_probe(file->data, file->size) > 0,
            "the probe does not claim a file that the reader accepts");
    if (result.verdict == VERDICT_BAD_INPUT)
        take_error(&result, &job->host->output.diagnostic, !is_set(job, "match"));
    else if (result.verdict == VERDICT_SOLVED)
        take_output(&result, &job->host->output);
    result.error_offset = job->host->output.error_offset;
    buffer_text(&result.text);
    if (result.verdict == VERDICT_BAD_INPUT)
        refusal_check_found(file, result.text.data, result.error_offset, is_set(job, "strict"));
    run_again(job, file, &result);
    return result;
}

void solver_compare(const struct job *job, const struct buffer *file, const struct result *result,
                    process_fn *other)
{
    const struct output *output = &job->host->output;
    struct job second = *job;
    second.process = other;
    job_run(&second, file->data, file->size);
    PROMISE(repeats(job, result), "the fast path and the plain one give different results");
    PROMISE(result->verdict != VERDICT_BAD_INPUT ||
                (output->error_offset == result->error_offset &&
                 strcmp(output->diagnostic.message, result->text.data) == 0),
            "the fast path and the plain one give different errors");
}

static bool is_complete(const struct buffer *file, size_t size)
{
    SCOPED_EXACT(head, file->data, size);
    return spoold_plugin.complete(head.data, size);
}

size_t size_through_last(const struct buffer *file, const char *marks)
{
    size_t size = file->size;
    while (size > 0 && !(file->data[size - 1] && strchr(marks, file->data[size - 1])))
        size--;
    return size;
}

void solver_check_complete(const struct buffer *file, size_t needed)
{
    PROMISE(file->size - needed > SCANNER_TAIL_SIZE / 2 || is_complete(file, file->size),
            "a whole file is not complete");
    for (size_t lack = 1; lack <= needed; lack *= 3)
        PROMISE(!is_complete(file, needed - lack), "the first %zu bytes are complete",
                needed - lack);
}

void result_free(struct result *result)
{
    buffer_free(&result->text);
    json_decref(result->json);
}

bool result_agrees(const struct result *result, bool valid)
{
    PROMISE(!valid || result->verdict == VERDICT_SOLVED, "a valid file ended as %s: %s",
            verdict_name(result->verdict), result->text.data);
    PROMISE(valid || result->verdict == VERDICT_BAD_INPUT, "a file that is not valid ended as %s",
            verdict_name(result->verdict));
    return valid;
}

void result_check_work(const struct result *result, const struct buffer *file, uint64_t extra)
{
    work_check(result->work, file->size + result->text.size, extra);
}

bool result_has_format(const struct result *result, const char *name)
{
    return strcmp(result->format_name, name) == 0;
}

void result_is(const struct result *result, char *expected)
{
    PROMISE(strcmp(result->text.data, expected) == 0,
            "wrong answer\nthe solver:\n%.2000s\nthe reference:\n%.2000s", result->text.data,
            expected);
    free(expected);
}

const char *result_string(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    PROMISE(text, "the JSON has no string '%s'", key);
    return text;
}

int64_t result_number(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    return json_is_integer(member) ? json_integer_value(member)
                                   : strtoll(result_string(object, key), NULL, 10);
}
