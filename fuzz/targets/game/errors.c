#include "targets/game/errors.h"

#include "solver/mistake.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST 1000000000000000
enum { COUNTS = 15 };

static bool read_strictly(struct rereading *text)
{
    uint64_t cases, count;
    if (!reread_number(text, 0, MOST, &cases))
        return reread_expected(text, "a number of cases from 0 to 1000000000000000");
    for (uint64_t i = 0; i < cases * COUNTS; i++) {
        if (i % COUNTS == 0 && !reread_end_line(text))
            return false;
        if (!reread_number(text, 0, 100, &count))
            return reread_expected(text, "15 counts on the line, each from 0 to 100");
    }
    return reread_end_file(text);
}

/* Takes a cell in quotes that has at least `least` digits and at most `most`. */
static bool take_quoted(struct rereading *text, size_t least, size_t most)
{
    if (*text->at != '"')
        return false;
    size_t digits = strspn(text->at + 1, "0123456789");
    const char *quote = text->at + 1 + digits;
    bool fits = digits >= least && digits <= most && *quote == '"' &&
                strchr(text->gaps, quote[1]) && strtoull(text->at + 1, NULL, 10) <= MOST;
    text->at = fits ? quote + 1 : text->at;
    return fits;
}

/* Moves to the next cell that is not empty. */
static bool has_no_cell(struct rereading *text)
{
    while (!reread_at_end(text) && take_quoted(text, 0, 0))
        continue;
    return !*text->at;
}

static bool take_count(struct rereading *text, uint64_t *count)
{
    *count = *text->at == '"' ? strtoull(text->at + 1, NULL, 10) : 0;
    return take_quoted(text, 1, SIZE_MAX) || reread_number(text, 0, MOST, count);
}

/* Within the line. */
static bool skip_gap(struct rereading *text)
{
    const char *second = text->at + strspn(text->at, " \t") + 1;
    size_t marks = 0;
    for (;; marks += 2) {
        for (; *text->at && strchr(" \t,;", *text->at); text->at++)
            marks += *text->at == ',' || *text->at == ';';
        if (!take_quoted(text, 0, 0))
            break;
    }
    if (marks < 2 || (!isdigit((unsigned char)*text->at) && *text->at != '"'))
        return true;
    text->at = second;
    return reread_expected(text, "a count, found an empty cell");
}

static bool read_case(struct rereading *text, uint64_t number, uint64_t cases)
{
    if (!skip_gap(text))
        return false;
    bool starts_line = strchr("\r\n", *text->at);
    if (has_no_cell(text))
        return reread_expected(text, "case %" PRIu64 " of %" PRIu64, number, cases);
    int counts = 0;
    for (uint64_t count; counts < COUNTS; counts++) {
        if (!skip_gap(text))
            return false;
        if (strchr("\r\n", *text->at))
            break;
        if (!take_count(text, &count))
            return reread_expected(text, "a count from 0 to 10^15");
    }
    if (counts == COUNTS)
        return true;
    struct rereading ahead = *text;
    if (has_no_cell(&ahead))
        return reread_expected(text, "15 counts for case %" PRIu64 " of %" PRIu64 ", found %d and",
                               number, cases, counts);
    if (starts_line)
        return reread_expected(text, "15 counts for case %" PRIu64 ", found %d on", number, counts);
    return reread_expected(text, "whole cases of 15 counts on this line, found %d left", counts);
}

static bool read_job(struct rereading *text)
{
    uint64_t cases;
    if (has_no_cell(text) || !take_count(text, &cases))
        return reread_expected(text, "the number of cases, from 0 to 10^15");
    for (uint64_t number = 1; number <= cases; number++)
        if (!read_case(text, number, cases))
            return false;
    return has_no_cell(text) ||
           reread_expected(text, "the end of the file after %" PRIu64 " case%s of 15 counts", cases,
                           cases == 1 ? "" : "s");
}

void errors_check(const struct result *result, const struct buffer *file, bool strict)
{
    struct rereading text = {.gaps = " \t\r\n,;", .strict = strict};
    if (reread_open(&text, result, file, ""))
        (strict ? read_strictly : read_job)(&text);
}
