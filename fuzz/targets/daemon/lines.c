#include "lines.h"

#include "base/log.h"
#include "calls.h"
#include "configs.h"
#include "executors.h"
#include "ledger.h"
#include "loop.h"
#include "story.h"

#include <stdarg.h>
#include <string.h>

#define LONGEST_LINE 2048

static const char *const labels[] = {"error: ", "warning: ", "notice: ", "info: "};

/* Strings, one after the other. */
struct page {
    size_t size;
    char text[1 << 16];
};

static struct page logged, expected, warnings;
static size_t warned_before_deed;

void lines_reset(void)
{
    logged.size = expected.size = warnings.size = warned_before_deed = 0;
}

static bool is_full(const struct page *page)
{
    return page->size + LONGEST_LINE > sizeof page->text;
}

__attribute__((format(printf, 3, 0))) static const char *add(struct page *page, enum level level,
                                                             const char *format, va_list arguments)
{
    PROMISE(!is_full(page), "the daemon logs without end");
    char *line = page->text + page->size, *rest = stpcpy(line, labels[level]);
    vsnprintf(rest, LONGEST_LINE - strlen(line), format, arguments);
    page->size += strlen(line) + 1;
    return line;
}

void lines_expect(enum level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(&expected, level, format, arguments);
    va_end(arguments);
}

static size_t count_on(const struct page *page, const char *line)
{
    size_t count = 0;
    for (const char *at = page->text; at < page->text + page->size; at += strlen(at) + 1)
        count += strcmp(at, line) == 0;
    return count;
}

void lines_check(void)
{
    for (const char *at = expected.text; at < expected.text + expected.size; at += strlen(at) + 1)
        REQUIRE(count_on(&logged, at) >= count_on(&expected, at), "the log lacks a line: %s", at);
    for (const char *at = logged.text; at < logged.text + logged.size; at += strlen(at) + 1)
        REQUIRE(count_on(&logged, at) <= count_on(&expected, at),
                "nothing calls for this line of the log: %s", at);
    logged.size = expected.size = 0;
}

void lines_allow_repeats(void)
{
    warned_before_deed = warnings.size;
}

bool lines_have_warned(const char *text)
{
    return is_full(&warnings) || memmem(warnings.text, warnings.size, text, strlen(text));
}

static void take_warning(const char *line)
{
    size_t size = strlen(line) + 1;
    if (is_full(&warnings))
        return;
    REQUIRE(
        !memmem(warnings.text + warned_before_deed, warnings.size - warned_before_deed, line, size),
        "the log repeats itself: %s", line);
    REQUIRE(calls.failures > 0 || executors.have_failed || !calls.has_leases ||
                ledger.has_had_cause || strstr(line, DIGEST_MARKER) ||
                strstr(line, "open for writing") || strstr(line, "has changed") ||
                strstr(line, "16 digits"),
            "the log has a warning, and nothing is wrong: %s", line);
    REQUIRE(!strstr(line, strerror(0)), "the log warns of no error: %s", line);
    memcpy(warnings.text + warnings.size, line, size);
    warnings.size += size;
}

/* The spool's own lines are not expected to the letter. */
__attribute__((format(printf, 2, 0))) static void take(enum level level, const char *format,
                                                       va_list arguments)
{
    if (calls.dead)
        return;
    size_t size = logged.size;
    const char *line = add(&logged, level, format, arguments);
    TELL("    log: %s", line);
    if (level <= LEVEL_WARNING)
        take_warning(line);
    if (ledger.running || !loop.core)
        logged.size = size;
}

#define DEFINE_LOG(name, level)         \
    void name(const char *format, ...)  \
    {                                   \
        va_list arguments;              \
        va_start(arguments, format);    \
        take(level, format, arguments); \
        va_end(arguments);              \
    }

DEFINE_LOG(log_error, LEVEL_ERROR)
DEFINE_LOG(log_warning, LEVEL_WARNING)
DEFINE_LOG(log_notice, LEVEL_NOTICE)
DEFINE_LOG(log_info, LEVEL_INFO)
