/* Runs the plugin that is linked into the harness, through the worker's host code, and holds it to
 * the plugin header's contract.
 *
 * The fuzzer's bytes are a file, which may end in "%%" and then words, one for each row of the
 * plugin's options. Any word will do: one that is no valid value is bent into one. So a seed is
 * an ordinary job, and the fuzzer wastes no run on options that the host would refuse.
 *
 * The runner steers this through the environment:
 *
 *     SPOOLD_FUZZ_OPTIONS    Lines of "key=value". If set, all the bytes are the file.
 *     SPOOLD_FUZZ_DESCRIBE   A path. Nothing is run: it gets a line each for the solver's name, the
 *                            file's size and every option.
 *     SPOOLD_FUZZ_SHOW       Each run first prints its options and its file. */
#ifndef HARNESS_JOB_H
#define HARNESS_JOB_H

#include "harness/choices.h"
#include "host/host.h"

typedef enum spoold_status process_fn(const struct spoold_input *input,
                                      struct spoold_output *output);

struct job {
    process_fn *process;  /* The plugin's, unless the harness puts another here. */
    struct host *host;    /* Holds the options, and the last run's result. */
    struct choices input; /* All the bytes, also once the next two are used up. */
    struct choices file;  /* What came before the words. */
    struct choices words; /* Those that no option took. */
};

/* Sets the options. Only one job exists at a time. */
struct job job_begin(const uint8_t *data, size_t size);

/* Sets one option, which must exist, and leaves the others. */
void job_set(const struct job *job, const char *name, const char *value);

/* The number and the text that the plugin sees for an option, which must exist. */
int64_t job_option(const struct job *job, const char *name);
const char *job_text(const struct job *job, const char *name);

/* Each gives the plugin a copy of exactly these bytes, and a zero byte. */
enum verdict job_run(const struct job *job, const void *data, size_t size);
int job_probe(const void *data, size_t size);
bool job_complete(const void *data, size_t size);

#endif
