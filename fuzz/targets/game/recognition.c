#include "solver/oracle.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define MOST 1000000000000000
enum { COUNTS = 15 };

enum kind { EMPTY, NUMBER, NEAR_MISS, OTHER, KINDS };

static enum kind kind_of(const char *token)
{
    bool quoted = *token == '"';
    const char *digits = token + quoted, *rest = digits + strspn(digits, DIGITS);
    if (rest == digits)
        return strcmp(token, "\"\"") == 0 ? EMPTY : OTHER;
    if (quoted ? strcmp(rest, "\"") == 0 && strtoull(digits, NULL, 10) <= MOST : !*rest)
        return NUMBER;
    return *rest == '"' || *rest == '.' || strncasecmp(rest, "e+", 2) == 0 ? NEAR_MISS : OTHER;
}

static int score(char *start)
{
    bool has_number = false, has_flaw = false, has_case = false;
    for (char *line; (line = strsep(&start, "\r\n"));) {
        size_t seen[KINDS] = {0};
        for (const char *token; (token = strsep(&line, " ,;"));)
            seen[*token ? kind_of(token) : EMPTY]++;
        has_number |= seen[NUMBER] > 0;
        has_flaw |= seen[NEAR_MISS] > 0 || seen[OTHER] > 0;
        has_case |= seen[NUMBER] + seen[NEAR_MISS] >= COUNTS - 2 && seen[OTHER] <= 2;
    }
    return has_number && !has_flaw ? 90 : has_case ? 50 : 0;
}

static bool is_gap(char byte)
{
    return byte == ' ' || byte == ',' || byte == ';' || byte == '"';
}

static bool ends_last_line(const struct buffer *tail)
{
    const char *end = tail->data + tail->size;
    if (tail->size > 0 && end[-1] == '\r' && strstr(tail->data, "\r\n"))
        return false;
    while (end > tail->data && is_gap(end[-1]))
        end--;
    return end > tail->data && (end[-1] == '\n' || end[-1] == '\r');
}

static size_t count_tokens(const char *line)
{
    size_t tokens = 0;
    for (const char *at = line; *at; at++)
        tokens += !is_gap(*at) && (at == line || is_gap(at[-1]));
    return tokens;
}

static bool complete(const struct views *views)
{
    char *rest = strpbrk(views->head.data, DIGITS);
    if (!rest || !(views->has_control_z || ends_last_line(&views->tail)))
        return false;
    unsigned long long announced = strtoull(rest, &rest, 10);
    size_t cases = (count_tokens(strsep(&rest, "\r\n")) + COUNTS / 2) / COUNTS;
    for (const char *line; (line = strsep(&rest, "\r\n"));) {
        size_t tokens = count_tokens(line);
        cases += tokens < COUNTS ? tokens > 0 : (tokens + COUNTS / 2) / COUNTS;
    }
    return cases >= announced;
}

const struct recogniser oracle_recogniser = {score, complete};
