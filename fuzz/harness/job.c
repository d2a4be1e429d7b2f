#include "harness/job.h"

#include "base/escape.h"
#include "base/memory.h"
#include "harness/promise.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MEMORY_LIMIT ((size_t)256 << 20)
#define OUTPUT_LIMIT ((size_t)64 << 20)
#define MOST_SHOWN 4096

/* An engine gives a harness nowhere else to keep what is too slow to make for every input. */
static struct {
    struct host host;
    struct spoold_plugin plugin;
    struct options defaults;
    const char *exact_options, *description;
    bool show;
} kept;

static struct host *fresh_host(void)
{
    struct host *host = &kept.host;
    if (!host->plugin) {
        struct problem problem;
        kept.plugin = spoold_plugin;
        PROMISE(host_open(host, MEMORY_LIMIT, OUTPUT_LIMIT, &problem), "%s", problem.text);
        PROMISE(host_attach(host, &kept.plugin, "", &problem), "the plugin cannot be loaded: %s",
                problem.text);
        kept.exact_options = getenv("SPOOLD_FUZZ_OPTIONS");
        const char *lines = kept.exact_options ? kept.exact_options : "";
        PROMISE(options_parse(&kept.defaults, &host->manifest, lines, &problem), "bad option: %s",
                problem.text);
        kept.description = getenv("SPOOLD_FUZZ_DESCRIBE");
        kept.show = getenv("SPOOLD_FUZZ_SHOW") != NULL;
    }
    for (size_t i = 0; i < host->manifest.option_count; i++)
        host->options.values[i] = kept.defaults.values[i];
    return host;
}

static void set_row(struct host *host, size_t row, const char *text)
{
    struct spoold_value *value = &host->options.values[row];
    struct problem problem;
    PROMISE(manifest_parse_value(&host->manifest.options[row], text, &value->number, &problem),
            "%s", problem.text);
    value->text = memcpy(host->options.texts[row], text, strlen(text) + 1);
}

/* The choice that `word` names, or else one picked by its first byte. */
static void bend_choice(const char *choices, const char *word, char *text)
{
    size_t count = 1, size = strlen(word);
    for (const char *bar = choices; (bar = strchr(bar, '|')) && *++bar;)
        count++;
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(choices, "|");
        bool named = length == size && memcmp(choices, word, size) == 0;
        if (named || i == (unsigned char)word[0] % count)
            *(char *)mempcpy(text, choices, length) = '\0';
        if (named)
            return;
        choices += length + 1;
    }
}

static void bend(const struct manifest_option *option, const char *word, char *text)
{
    if (option->type == SPOOLD_INTEGER) {
        int64_t number = strtoll(word, NULL, 10);
        number = number < option->min ? option->min : number > option->max ? option->max : number;
        snprintf(text, MANIFEST_TEXT_SIZE, "%" PRId64, number);
    } else if (option->type == SPOOLD_TEXT) {
        size_t size = 0;
        for (; *word && size < MANIFEST_TEXT_SIZE - 1; word++)
            text[size++] = (char)((unsigned char)*word < ' ' || *word == 0x7f ? ' ' : *word);
        text[size] = '\0';
    } else {
        bend_choice(option->type == SPOOLD_CHOICE ? option->choices : "no|yes", word, text);
    }
}

static const uint8_t *last_mark(const uint8_t *data, size_t size)
{
    for (const uint8_t *at; (at = memrchr(data, '%', size)); size = (size_t)(at - data))
        if (at > data && at[-1] == '%')
            return at - 1;
    return NULL;
}

static void describe(const struct job *job)
{
    const struct host *host = job->host;
    FILE *file = fopen(kept.description, "we");
    PROMISE(file, "cannot write %s", kept.description);
    fprintf(file, "%s\n%zu\n", host->manifest.name, job->file.size);
    for (size_t i = 0; i < host->manifest.option_count; i++)
        fprintf(file, "%s=%s\n", host->manifest.options[i].name, host->options.values[i].text);
    _exit(fclose(file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

struct job job_begin(const uint8_t *data, size_t size)
{
    struct job job = {
        spoold_plugin.process, fresh_host(), {data, size}, {data, size}, {data + size, 0}};
    const struct manifest *manifest = &job.host->manifest;
    bool has_words = manifest->option_count > 0 && !kept.exact_options;
    const uint8_t *mark = has_words ? last_mark(data, size) : NULL;
    if (mark) {
        job.file.size = (size_t)(mark - data);
        job.words = (struct choices){mark + 2, size - job.file.size - 2};
    }
    for (size_t row = 0; row < manifest->option_count && job.words.size > 0; row++) {
        char *word = choose_text(&job.words, ' '), text[MANIFEST_TEXT_SIZE];
        bend(&manifest->options[row], word, text);
        set_row(job.host, row, text);
        free(word);
    }
    if (kept.description)
        describe(&job);
    return job;
}

static size_t row_named(const struct job *job, const char *name)
{
    const struct manifest_option *option = manifest_find_option(&job->host->manifest, name);
    PROMISE(option, "the plugin has no option '%s'", name);
    return (size_t)(option - job->host->manifest.options);
}

void job_set(const struct job *job, const char *name, const char *value)
{
    set_row(job->host, row_named(job, name), value);
}

int64_t job_option(const struct job *job, const char *name)
{
    return job->host->options.values[row_named(job, name)].number;
}

const char *job_text(const struct job *job, const char *name)
{
    return job->host->options.values[row_named(job, name)].text;
}

static void show(const struct host *host, const char *data, size_t size)
{
    SCOPED_BUFFER(line);
    for (size_t i = 0; i < host->manifest.option_count; i++) {
        buffer_format(&line, " -o %s=", host->manifest.options[i].name);
        escape_text(&line, host->options.values[i].text);
    }
    buffer_format(&line, "\nfile of %zu bytes: ", size);
    escape_bytes(&line, data, size < MOST_SHOWN ? size : MOST_SHOWN);
    fprintf(stderr, "job: --solver %s%s\n", host->manifest.name, buffer_text(&line));
}

/* The bytes and the zero that plugins are promised, with nothing readable on either side. */
static char *terminated_copy(const void *data, size_t size)
{
    char *copy = memory_zeroed(size + 1);
    return size > 0 ? memcpy(copy, data, size) : copy;
}

/* Frees the copy. */
static void check_unchanged(char *copy, const void *data, size_t size)
{
    PROMISE((size == 0 || memcmp(copy, data, size) == 0) && copy[size] == '\0',
            "the plugin wrote to its input");
    free(copy);
}

enum verdict job_run(const struct job *job, const void *data, size_t size)
{
    const struct output *output = &job->host->output;
    if (kept.show)
        show(job->host, data, size);
    char *file = terminated_copy(data, size);
    kept.plugin.process = job->process;
    enum verdict verdict = host_solve(job->host, file, size);

    check_unchanged(file, data, size);
    PROMISE(verdict != VERDICT_CRASHED, "%s", output->diagnostic.message);
    PROMISE(output->error_offset <= size || output->error_offset == SPOOLD_NOWHERE,
            "an error points at byte %zu of %zu", output->error_offset, size);
    return verdict;
}

int job_probe(const void *data, size_t size)
{
    if (!spoold_plugin.probe)
        return 0;
    size = size < SPOOLD_PROBE_SIZE ? size : SPOOLD_PROBE_SIZE;
    char *start = terminated_copy(data, size);
    int score = spoold_plugin.probe(start, size);
    check_unchanged(start, data, size);
    PROMISE(score >= 0 && score <= SPOOLD_PROBE_MAX, "the probe gave the score %d", score);
    return score;
}

bool job_complete(const void *data, size_t size)
{
    if (!spoold_plugin.complete)
        return false;
    char *file = terminated_copy(data, size);
    bool complete = spoold_plugin.complete(file, size);
    check_unchanged(file, data, size);
    return complete;
}
