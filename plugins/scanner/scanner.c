#include "scanner/scanner.h"

#include <stdio.h>
#include <string.h>

#define FOUND_MAX 24 /* How many bytes of a token an error quotes. */

static bool starts_with(const struct scanner *scanner, const char *bytes)
{
    size_t size = strlen(bytes);
    return (size_t)(scanner->end - scanner->at) >= size && memcmp(scanner->at, bytes, size) == 0;
}

/* How many bytes the blank at the cursor has; 0 if there is none. */
static size_t blank_size(const struct scanner *scanner)
{
    switch (scanner_peek(scanner)) {
    case ' ':
    case '\t':
    case 0xa0: /* The no-break space of Latin-1 and Windows-1252. */
        return 1;
    case 0xc2:
        return starts_with(scanner, "\u00a0") ? 2 : 0;
    case 0xe2:
        return starts_with(scanner, "\u202f") || starts_with(scanner, "\u2007") ? 3 : 0;
    default:
        return 0;
    }
}

static bool at_token_end(const struct scanner *scanner)
{
    return scanner_at_line_end(scanner) || blank_size(scanner) > 0 ||
           (*scanner->at != '\0' && strchr(scanner->separators, *scanner->at));
}

static void skip_character(struct scanner *scanner)
{
    if ((unsigned char)*scanner->at++ < 0xc0)
        return;
    for (int tail = 0; tail < 3 && (scanner_peek(scanner) & 0xc0) == 0x80; tail++)
        scanner->at++;
}

void scanner_skip_blanks(struct scanner *scanner)
{
    for (size_t size; (size = blank_size(scanner)) > 0;)
        scanner->at += size;
}

void scanner_skip_space(struct scanner *scanner)
{
    scanner_skip_blanks(scanner);
    while (!scanner_at_end(scanner) && scanner_at_line_end(scanner)) {
        scanner->at++;
        scanner_skip_blanks(scanner);
    }
}

void scanner_skip_token(struct scanner *scanner)
{
    while (!at_token_end(scanner))
        skip_character(scanner);
}

enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG };

/* Starts the scanner after any byte-order mark. Without one, UTF-16 shows in its first two
 * characters: every format begins in ASCII, so one byte of each is zero. */
static enum encoding begin(struct scanner *scanner, const char *data, size_t size)
{
    *scanner = (struct scanner){.start = data, .at = data, .end = data + size, .separators = ""};
    if (scanner_take(scanner, "\ufeff"))
        return UTF8;
    bool unmarked = size >= 4 && !data[0] == !data[2] && !data[1] == !data[3];
    if (scanner_take(scanner, "\xff\xfe") || (unmarked && data[0] && !data[1]))
        return UTF16_LITTLE;
    if (scanner_take(scanner, "\xfe\xff") || (unmarked && !data[0] && data[1]))
        return UTF16_BIG;
    return UTF8;
}

bool scanner_open(struct scanner *scanner, const struct spoold_input *input,
                  struct spoold_output *output)
{
    enum encoding encoding = begin(scanner, input->data, input->size);
    scanner->output = output;
    if (encoding != UTF8) {
        spoold_error(output, 0, "expected UTF-8 or ASCII, found UTF-16: save the file as UTF-8");
        return false;
    }

    struct scanner ahead = *scanner;
    scanner_skip_space(&ahead);
    if (scanner_at_end(&ahead)) {
        spoold_error(output, 0, "expected a job, found an empty file");
        return false;
    }
    return true;
}

/* Goes on in a copy of the UTF-16 at the cursor, with the low byte of each character. */
static void narrow(struct scanner *scanner, struct scanner_sample *sample, enum encoding encoding)
{
    size_t count = 0;
    for (; scanner->end - scanner->at >= 2 && count < sizeof sample->text; scanner->at += 2)
        sample->text[count++] = scanner->at[encoding == UTF16_BIG];
    scanner->start = scanner->at = sample->text;
    scanner->end = sample->text + count;
}

void scanner_open_probe(struct scanner *scanner, struct scanner_sample *sample, const char *data,
                        size_t size)
{
    enum encoding encoding = begin(scanner, data, size);
    if (encoding != UTF8)
        narrow(scanner, sample, encoding);
    scanner_skip_space(scanner);
}

bool scanner_open_tail(struct scanner *scanner, struct scanner_sample *sample, const char *data,
                       size_t size)
{
    enum encoding encoding = begin(scanner, data, size);
    size_t most = encoding == UTF8 ? SCANNER_TAIL_SIZE : 2 * sizeof sample->text;
    bool whole = (size_t)(scanner->end - scanner->at) <= most;
    if (!whole)
        scanner->at = scanner->end - most - (encoding != UTF8 && size % 2);
    if (encoding != UTF8)
        narrow(scanner, sample, encoding);
    return whole;
}

bool scanner_tail_has_word(const char *data, size_t size, const char *word)
{
    struct scanner tail;
    struct scanner_sample sample;
    for (scanner_open_tail(&tail, &sample, data, size); !scanner_at_end(&tail);) {
        if (scanner_take(&tail, word) && !scanner_at_letter(&tail))
            return true;
        while (scanner_at_letter(&tail))
            tail.at++;
        tail.at += !scanner_at_end(&tail);
    }
    return false;
}

bool scanner_take(struct scanner *scanner, const char *text)
{
    struct scanner ahead = *scanner;
    for (; *text; text++, ahead.at++)
        if (scanner_peek(&ahead) != (unsigned char)*text)
            return false;
    scanner->at = ahead.at;
    return true;
}

bool scanner_digits(struct scanner *scanner, uint64_t max, uint64_t *value)
{
    struct scanner ahead = *scanner;
    uint64_t sum = 0;
    while (scanner_at_digit(&ahead) && sum <= max)
        sum = sum * 10 + (uint64_t)(*ahead.at++ - '0');
    if (ahead.at == scanner->at || sum > max)
        return false;
    scanner->at = ahead.at;
    *value = sum;
    return true;
}

/* Moves up to `ahead` if a token ends there. */
static bool accept_token(struct scanner *scanner, const struct scanner *ahead)
{
    if (!at_token_end(ahead))
        return false;
    scanner->at = ahead->at;
    return true;
}

bool scanner_word(struct scanner *scanner, const char *word)
{
    struct scanner ahead = *scanner;
    return scanner_take(&ahead, word) && accept_token(scanner, &ahead);
}

bool scanner_number(struct scanner *scanner, uint64_t max, uint64_t *value)
{
    struct scanner ahead = *scanner;
    return scanner_digits(&ahead, max, value) && accept_token(scanner, &ahead);
}

bool scanner_numeral(struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    while (scanner_at_digit(&ahead))
        ahead.at++;
    return ahead.at > scanner->at && accept_token(scanner, &ahead);
}

/* Names what is at the cursor, in `room` if it must be quoted. */
static const char *describe(const struct scanner *scanner, char *room, size_t room_size)
{
    if (scanner_at_end(scanner))
        return "the end of the file";
    if (scanner_at_line_end(scanner))
        return "the end of the line";
    if (blank_size(scanner) > 0)
        return "a blank";

    struct scanner ahead = *scanner;
    bool separator = at_token_end(&ahead);
    do
        skip_character(&ahead);
    while (!separator && !at_token_end(&ahead) && ahead.at - scanner->at < FOUND_MAX);

    size_t size = (size_t)(ahead.at - scanner->at);
    if (memchr(scanner->at, '\0', size))
        return "a NUL byte";
    snprintf(room, room_size, "'%.*s%s'", (int)size, scanner->at,
             separator || at_token_end(&ahead) ? "" : "...");
    return room;
}

enum spoold_status scanner_expected(const struct scanner *scanner, const char *format, ...)
{
    char expected[160], found[FOUND_MAX + 16];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(expected, sizeof expected, format, arguments);
    va_end(arguments);
    return spoold_error(scanner->output, scanner_offset(scanner), "expected %s, found %s", expected,
                        describe(scanner, found, sizeof found));
}
