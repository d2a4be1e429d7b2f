#include "spool/record.h"

#include "base/escape.h"
#include "base/memory.h"
#include "host/verdict.h"

#include <string.h>

#define MAX_DIGITS 19 /* So that no number overflows. */

#define NUMBER(member) offsetof(struct record, member), true
#define TEXT(member) offsetof(struct record, member), false

static const struct field {
    size_t offset;
    bool is_number;
} fields[] = {
    {NUMBER(id)},          {TEXT(name)},       {TEXT(outcome)},    {NUMBER(arrived)},
    {NUMBER(started)},     {NUMBER(finished)}, {NUMBER(duration)}, {NUMBER(input_size)},
    {NUMBER(result_size)}, {TEXT(solver)},     {TEXT(version)},    {TEXT(message)},
    {TEXT(input)},         {TEXT(result)},
};

/* A printf() for each would be most of what the history costs a small job. */
static void print_number(struct buffer *to, uint64_t number)
{
    char digits[MAX_DIGITS], *end = digits + sizeof digits, *at = end;
    do
        *--at = (char)('0' + number % 10);
    while ((number /= 10) > 0 && at > digits);
    buffer_add(to, at, (size_t)(end - at));
}

void record_print(struct buffer *to, const struct record *record)
{
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        const void *member = (const char *)record + field->offset;
        if (field->is_number)
            print_number(to, *(const uint64_t *)member);
        else
            escape_text(to, *(const char *const *)member);
        buffer_add(to, "\t", 1);
    }
    buffer_add(to, "\n", 1);
}

static bool parse_number(const char *text, const char *end, uint64_t *number)
{
    bool valid = text < end && end - text <= MAX_DIGITS;
    for (*number = 0; valid && text < end; text++) {
        valid = *text >= '0' && *text <= '9';
        *number = *number * 10 + (uint64_t)(*text - '0');
    }
    return valid;
}

bool record_parse(char *line, size_t size, struct record *record)
{
    const char *end = line + size;
    if (memchr(line, '\0', size))
        return false; /* A hole, where the disk has lost a page. */
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        void *member = (char *)record + field->offset;
        char *tab = memchr(line, '\t', (size_t)(end - line));
        if (!tab || (field->is_number && !parse_number(line, tab, member)))
            return false;
        if (!field->is_number)
            *(const char **)member = line;
        *tab = '\0';
        line = tab + 1;
    }
    return true;
}

bool record_is_solved(const struct record *record)
{
    return strcmp(record->outcome, verdict_name(VERDICT_SOLVED)) == 0;
}
