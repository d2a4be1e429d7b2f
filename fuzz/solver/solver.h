/* What holds for every bundled solver, whatever its answers are. */
#ifndef SOLVER_SOLVER_H
#define SOLVER_SOLVER_H

#include "harness/job.h"
#include "scanner/format.h"

#include <jansson.h>

struct result {
    enum verdict verdict;
    enum format format;
    const char *format_name;
    struct buffer text; /* Terminated. If the job failed, the message. */
    size_t error_offset;
    uint64_t work;
    json_t *json; /* The text, parsed, if that was the format. */
};

/* Runs a file. An error must have a place and say what was expected, and a result must be
 * printable lines, or JSON. The probe must claim a file that is solved. Then the job's spare words
 * may ask for a second run:
 *
 *     layout N   in another layout, which changes nothing
 *     alloc N    with the Nth allocation failing, which gives "out of memory" or the same result
 *     budget N   with a memory limit of N KiB, which does likewise
 *     max N      with max_output at N, which gives "output too large" if and only if it is
 *
 * Only a word's first letter counts, so that a fuzzer soon finds each. */
struct result solver_run(struct job *job, const struct buffer *file);
void result_free(struct result *result);

#define SCOPED_RESULT(name, job, file) \
    __attribute__((cleanup(result_free))) struct result name = solver_run(job, file)

/* Promises that another way to process the file gives the same bytes, or the same error. */
void solver_compare(const struct job *job, const struct buffer *file, const struct result *result,
                    process_fn *other);

/* Promises that the file was solved if it is valid, and else refused. Returns `valid`. */
bool result_agrees(const struct result *result, bool valid);

/* Promises that a valid file is complete, and that its heads of under `needed` bytes are not. */
void solver_check_complete(const struct buffer *file, size_t needed);

/* The size of a file up to and with the last of its bytes that is one of `marks`. */
size_t size_through_last(const struct buffer *file, const char *marks);

/* Promises that the work was linear in the file and the result, but for `extra`; see work.h. */
void result_check_work(const struct result *result, const struct buffer *file, uint64_t extra);

bool result_has_format(const struct result *result, const char *name);

/* Promises that the result is exactly this text, and frees that. */
void result_is(const struct result *result, char *expected);

/* A member of a JSON object that must be a string, or a whole number, bare or in a string. */
const char *result_string(const json_t *object, const char *key);
int64_t result_number(const json_t *object, const char *key);

#endif
