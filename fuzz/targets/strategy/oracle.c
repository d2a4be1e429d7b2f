/* Holds strategy to the reference, in every byte of every format. */
#include "solver/oracle.h"

#include "harness/pace.h"
#include "harness/promise.h"
#include "scanner/scanner.h"
#include "solver/layout.h"
#include "targets/strategy/errors.h"
#include "targets/strategy/expected.h"

#include <string.h>

enum { MOST_PROGRAMS = 100000, DEEPEST = 1000, LONGEST_CONDITION = 5000 };

/* How many the reference plays for one job, all matches together; and for one that it cuts short.
 */
enum { USUAL_ROUNDS = 2000, MOST_ROUNDS = 250000, SHORT_MATCH = 50, LONG_MATCH_COST = 1250 };
enum { PAIRS_PER_ROUND = 5 }; /* Those that it need not play are still added up and ranked. */

/* Work beyond the usual. A field of up to PAIRED_PROGRAMS may have its every match shown. */
enum { PAIRED_PROGRAMS = 200, WORK_PER_MATCH = 400, WORK_PER_PROGRAM = 4000, WORK_PER_BYTE = 60 };

struct shape {
    size_t depth, condition;
};

/* What the reference, which recurses and sets no limits, must not be left to find out. In a file
 * that is a job, F occurs only in IF, and a word's other letters give it away as surely. */
static struct shape measure(const struct buffer *letters)
{
    struct shape most = {0};
    bool in_else[DEEPEST + 2];
    size_t depth = 0, tests = 0;
    char previous = 0;
    for (size_t i = 0; i < letters->size && depth <= DEEPEST; i++) {
        char letter = letters->data[i];
        if (letter == 'f') {
            in_else[depth++] = false;
            tests = 0;
        } else if (letter == 'l' && previous == 'e') { /* ELSE: the IFs that have had theirs end. */
            while (depth > 0 && in_else[depth - 1])
                depth--;
            in_else[depth > 0 ? depth - 1 : 0] = true;
        } else if (letter == '.') {
            depth = 0;
        }
        tests += letter == '1' || letter == '2';
        most.depth = depth > most.depth ? depth : most.depth;
        most.condition = tests > most.condition ? tests : most.condition;
        previous = letter;
    }
    return most;
}

/* For a file that is a job. */
static bool keeps_to_contest(const struct buffer *file, size_t programs)
{
    if (programs > 10 || !layout_is_plain(file, "abcdefghijklmnopqrstuvwxyz:/"))
        return false;
    const char *at = file->data, *mark = strrchr(at, '#');
    for (; programs > 0; programs--) {
        size_t length = 1;
        for (at += strspn(at, " \t\r\n"); *at != '.'; at++)
            length += *at != '\r' && *at != '\n';
        if (length > 255)
            return false;
        at++;
    }
    return at == file->data || memchr(at, '\n', (size_t)(mark - at));
}

/* A tail that starts inside a name or a comment may mislead. */
static void check_complete(const struct buffer *file, const struct source *source)
{
    bool may_mislead = file->size > SCANNER_TAIL_SIZE &&
                       (source->has_names || memmem(file->data, file->size, "//", 2));
    if (!may_mislead)
        solver_check_complete(file, source->size);
}

/* How many programs differ from the one before: there are no more behaviours than that. */
static size_t count_changes(const struct buffer *letters)
{
    size_t changes = 0;
    const char *previous = NULL, *end = letters->data + letters->size;
    for (const char *at = letters->data, *stop; (stop = memchr(at, '.', (size_t)(end - at)));
         previous = at, at = stop + 1)
        changes += !previous || memcmp(previous, at, (size_t)(stop + 1 - at)) != 0;
    return changes;
}

static void check_answer(const struct job *job, const struct result *result,
                         const struct source *source, const struct reference_field *field)
{
    const struct tournament tournament = {
        source,
        field,
        {(int)job_option(job, "rounds"), (int)job_option(job, "reward"),
         (int)job_option(job, "punishment"), (int)job_option(job, "temptation"),
         (int)job_option(job, "sucker")}};
    const char *pair = job_text(job, "match");
    if (*pair) {
        bool is_shown;
        char *expected = expected_match(&tournament, result->format_name, pair, &is_shown);
        result_agrees(result, is_shown);
        result_is(result, expected);
        return;
    }
    result_agrees(result, true);
    size_t each =
        tournament.rules.rounds > SHORT_MATCH ? LONG_MATCH_COST : (size_t)tournament.rules.rounds;
    size_t playing = count_changes(&source->letters);
    size_t rounds = playing * playing * each + source->count * source->count / PAIRS_PER_ROUND;
    if (rounds <= MOST_ROUNDS &&
        pace_allows(rounds / USUAL_ROUNDS, job->input.data, job->input.size))
        result_is(result, expected_report(&tournament, result->format_name));
}

bool oracle_check(struct job *job, const struct buffer *file)
{
    SCOPED_RESULT(result, job, file);
    __attribute__((cleanup(source_free))) struct source source;
    bool names_allowed = source_read(&source, file);
    size_t paired = source.count < PAIRED_PROGRAMS ? source.count : PAIRED_PROGRAMS;
    result_check_work(&result, file,
                      WORK_PER_MATCH * paired * paired + WORK_PER_PROGRAM * source.count +
                          WORK_PER_BYTE * file->size);
    struct shape shape = measure(&source.letters);
    if (shape.depth <= DEEPEST && shape.condition > LONGEST_CONDITION)
        return true;

    struct reference_field *field = names_allowed && shape.depth <= DEEPEST
                                        ? reference_parse(source.letters.data, source.letters.size)
                                        : NULL;
    bool valid = field && reference_count(field) <= MOST_PROGRAMS;
    if (valid)
        check_complete(file, &source);
    if (valid && (!job_option(job, "strict") || keeps_to_contest(file, source.count)))
        check_answer(job, &result, &source, field);
    else if (!result_agrees(&result, false))
        errors_check(&result, file, &source, job_option(job, "strict"));
    if (field)
        reference_free(field);
    return valid;
}
