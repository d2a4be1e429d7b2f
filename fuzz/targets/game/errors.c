#include "targets/game/errors.h"

#include "solver/mistake.h"

#include <ctype.h>
#include <inttypes.h>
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

/* Within the line. */
static bool skip_gap(struct rereading *text)
{
    const char *second = text->at + strspn(text->at, " \t") + 1;
    size_t marks = 0;
    for (; *text->at && strchr(" \t,;", *text->at); text->at++)
        marks += *text->at == ',' || *text->at == ';';
    if (marks < 2 || !isdigit((unsigned char)*text->at))
        return true;
    text->at = second;
    return reread_expected(text, "a count, found an empty cell");
}

static bool read_case(struct rereading *text, uint64_t number, uint64_t cases)
{
    if (!skip_gap(text))
        return false;
    bool starts_line = strchr("\r\n", *text->at);
    if (reread_at_end(text))
        return reread_expected(text, "case %" PRIu64 " of %" PRIu64, number, cases);
    int counts = 0;
    for (uint64_t count; counts < COUNTS; counts++) {
        if (!skip_gap(text))
            return false;
        if (strchr("\r\n", *text->at))
            break;
        if (!reread_number(text, 0, MOST, &count))
            return reread_expected(text, "a count from 0 to 10^15");
    }
    if (counts == COUNTS)
        return true;
    struct rereading ahead = *text;
    if (reread_at_end(&ahead))
        return reread_expected(text, "15 counts for case %" PRIu64 " of %" PRIu64 ", found %d and",
                               number, cases, counts);
    if (starts_line)
        return reread_expected(text, "15 counts for case %" PRIu64 ", found %d on", number, counts);
    return reread_expected(text, "whole cases of 15 counts on this line, found %d left", counts);
}

static bool read_job(struct rereading *text)
{
    uint64_t cases;
    if (!reread_number(text, 0, MOST, &cases))
        return reread_expected(text, "the number of cases, from 0 to 10^15");
    for (uint64_t number = 1; number <= cases; number++)
        if (!read_case(text, number, cases))
            return false;
    return reread_at_end(text) ||
           reread_expected(text, "the end of the file after %" PRIu64 " case%s of 15 counts", cases,
                           cases == 1 ? "" : "s");
}

void errors_check(const struct result *result, const struct buffer *file, bool strict)
{
    struct rereading text = {.gaps = " \t\r\n,;", .strict = strict};
    if (reread_open(&text, result, file, "\""))
        (strict ? read_strictly : read_job)(&text);
}
