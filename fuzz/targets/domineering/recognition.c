#include "solver/oracle.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

enum kind { FOREIGN, DOTS, ROW, SPOILT, BOARDS, END, KINDS };

static const char *after(const char *text, const char *set)
{
    return text + strspn(text, set);
}

/* Of a line that starts like boards, by the rest of it. */
static enum kind boards_before(const char *rest)
{
    for (; *rest; rest++)
        if (isalpha((unsigned char)rest[0]) && isalpha((unsigned char)rest[1]))
            return SPOILT;
    return BOARDS;
}

static enum kind kind_of_size(const char *line, bool is_cut)
{
    const char *times = after(after(line, DIGITS), " ");
    size_t size = tolower((unsigned char)*times) == 'x' ? 1 : strncmp(times, "\u00d7", 2) ? 0 : 2;
    const char *columns = after(times + size, " ");
    bool sized = size > 0 && (*columns ? isdigit((unsigned char)*columns) : is_cut);
    return sized ? boards_before(columns) : FOREIGN;
}

static enum kind kind_of(const char *line, bool is_cut)
{
    if (strncasecmp(line, "end", 3) == 0)
        return *after(line + 3, " ") ? FOREIGN : END;
    if (isdigit((unsigned char)*line))
        return kind_of_size(line, is_cut);
    if (*line != '.' && *line != '#')
        return FOREIGN;
    const char *rest = after(after(line, ".#"), " ");
    if (!*rest)
        return strchr(line, '.') && strchr(line, '#') ? ROW : DOTS;
    if (*rest == '|' || *rest == '+')
        return boards_before(rest);
    for (; *rest; rest++)
        if (rest[0] == '|' && (rest[1] == '.' || rest[1] == '#'))
            return boards_before(rest);
    return FOREIGN;
}

static int score(char *start)
{
    size_t seen[KINDS] = {0};
    for (const char *line; (line = strsep(&start, "\r\n"));)
        if (*(line = after(line, " ")))
            seen[kind_of(line, !start)]++;
    if (!seen[FOREIGN] && !seen[SPOILT] && (seen[END] || seen[BOARDS]))
        return 100;
    size_t own = seen[BOARDS] + seen[ROW] + (seen[END] ? seen[SPOILT] : 0);
    return own > 0 && seen[FOREIGN] <= (seen[END] ? own + 1 : own) ? 45 : 0;
}

static bool complete(const struct views *views)
{
    return recognition_has_end_mark(views->tail.data, "end");
}

const struct recogniser oracle_recogniser = {score, complete};
