#include "base/quantity.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

struct unit {
    const char *suffix;
    int64_t factor;
};

static const struct {
    const char *expected;
    struct unit units[6]; /* Largest first, down to a factor of 1. */
} kinds[] = {
    [QUANTITY_COUNT] = {"a whole number", {{"", 1}}},
    [QUANTITY_SIZE] = {"a size: a whole number of bytes, or one with K, M or G",
                       {{"G", 1 << 30}, {"M", 1 << 20}, {"K", 1 << 10}, {"", 1}}},
    [QUANTITY_DURATION] = {"a duration: a whole number with ms, s, m, h or d",
                           {{"d", 86400000}, {"h", 3600000}, {"m", 60000}, {"s", 1000}, {"ms", 1}}},
};

static const struct unit *find_unit(enum quantity kind, const char *suffix)
{
    for (const struct unit *unit = kinds[kind].units; unit->suffix; unit++)
        if (strcmp(unit->suffix, suffix) == 0)
            return unit;
    return NULL;
}

bool quantity_parse(enum quantity kind, const char *text, int64_t min, int64_t max, int64_t *value,
                    struct problem *problem)
{
    char *end;
    errno = 0;
    intmax_t number = strtoimax(text, &end, 10);
    bool too_large = errno == ERANGE;

    /* Nothing is nothing in any unit. */
    const struct unit *unit =
        strcmp(text, "0") == 0 ? kinds[kind].units : find_unit(kind, end + strspn(end, " "));
    if (end == text || isspace((unsigned char)*text) || !unit)
        return problem_set(problem, "expected %s, found '%s'", kinds[kind].expected, text);

    int64_t scaled;
    if (too_large || __builtin_mul_overflow(number, unit->factor, &scaled) || scaled < min ||
        scaled > max)
        return problem_set(problem, "expected a value from %s to %s, found '%s'",
                           quantity_show(kind, min).text, quantity_show(kind, max).text, text);
    *value = scaled;
    return true;
}

struct quantity_text quantity_show(enum quantity kind, int64_t value)
{
    const struct unit *unit = kinds[kind].units;
    while (unit->factor > 1 && (value == 0 || value % unit->factor != 0))
        unit++;
    struct quantity_text shown;
    snprintf(shown.text, sizeof shown.text, "%" PRId64 "%s", value / unit->factor, unit->suffix);
    return shown;
}

struct quantity_text quantity_show_time(int64_t seconds)
{
    struct quantity_text shown = {""};
    struct tm utc;
    if (gmtime_r(&(time_t){seconds}, &utc))
        strftime(shown.text, sizeof shown.text, "%FT%TZ", &utc);
    return shown;
}
