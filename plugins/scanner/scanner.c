#include "scanner/scanner.h"

#include "scanner/unicode.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FOUND_MAX 24 /* How many bytes of a token an error quotes. */
#define CONTROL_Z '\x1a'

static struct character next_character(const struct scanner *scanner)
{
    return unicode_read(scanner->at, scanner->end);
}

/* How many bytes the blank at the cursor has; 0 if there is none. */
static inline size_t blank_size(const struct scanner *scanner)
{
    if (scanner_at_end(scanner))
        return 0;
    unsigned char byte = (unsigned char)*scanner->at;
    if (byte == ' ')
        return 1;
    if (byte < 0x80)
        return byte == '\t' || byte == '\v' || byte == '\f';
    /* Of the bytes that are not UTF-8, only A0 is a blank in Latin-1 and Windows-1252 alike. */
    struct character wide = next_character(scanner);
    return byte == 0xa0 || (wide.size > 1 && unicode_is_blank(wide.code)) ? wide.size : 0;
}

static inline bool at_separator(const struct scanner *scanner)
{
    if (scanner_at_end(scanner) || scanner_at_digit(scanner) || scanner_at_letter(scanner))
        return false;
    for (const char *mark = scanner->separators; *mark; mark++)
        if (*scanner->at == *mark)
            return true;
    return false;
}

static inline bool at_token_end(const struct scanner *scanner)
{
    return scanner_at_line_end(scanner) || blank_size(scanner) > 0 || at_separator(scanner);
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

size_t scanner_skip_separators(struct scanner *scanner)
{
    size_t count = 0;
    for (scanner_skip_blanks(scanner); at_separator(scanner); scanner_skip_blanks(scanner)) {
        scanner->at++;
        count++;
    }
    return count;
}

void scanner_skip_to_token(struct scanner *scanner)
{
    for (size_t size; !scanner_at_end(scanner); scanner->at += size ? size : 1) {
        size = blank_size(scanner);
        if (size == 0 && !scanner_at_line_end(scanner) && !at_separator(scanner))
            break;
    }
}

void scanner_skip_token(struct scanner *scanner)
{
    while (!at_token_end(scanner))
        scanner->at += next_character(scanner).size;
}

/* DOS ends a text with Ctrl-Z, and some editors then add a line end. */
static void drop_control_z(struct scanner *scanner)
{
    static const char trailing[] = {CONTROL_Z, '\n', '\r', ' ', '\t'};
    for (const char *at = scanner->end;
         at > scanner->at && memchr(trailing, at[-1], sizeof trailing);)
        if (*--at == CONTROL_Z)
            scanner->end = at;
}

enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG };

/* Starts the scanner after any byte-order mark. Without one, UTF-16 shows in its first two
 * characters: every format begins in ASCII, so one byte of each is zero. */
static enum encoding begin(struct scanner *scanner, const char *data, size_t size)
{
    *scanner = (struct scanner){.start = data, .at = data, .end = data + size, .separators = ""};
    if (!scanner_take(scanner, "\ufeff")) {
        bool unmarked = size >= 4 && !data[0] == !data[2] && !data[1] == !data[3];
        if (scanner_take(scanner, "\xff\xfe") || (unmarked && data[0] && !data[1]))
            return UTF16_LITTLE;
        if (scanner_take(scanner, "\xfe\xff") || (unmarked && !data[0] && data[1]))
            return UTF16_BIG;
    }
    drop_control_z(scanner);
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

void scanner_open_head(struct scanner *scanner, struct scanner_sample *sample, const char *data,
                       size_t size)
{
    enum encoding encoding = begin(scanner, data, size);
    if (encoding != UTF8)
        narrow(scanner, sample, encoding);
}

void scanner_open_probe(struct scanner *scanner, struct scanner_sample *sample, const char *data,
                        size_t size)
{
    scanner_open_head(scanner, sample, data,
                      size < sizeof sample->text ? size : sizeof sample->text);
    char *kept = sample->text;
    while (!scanner_at_end(scanner)) {
        struct character next = next_character(scanner);
        if (next.size == 1 || !unicode_is_invisible(next.code))
            kept = (char *)memmove(kept, scanner->at, next.size) + next.size;
        scanner->at += next.size;
    }
    scanner->start = scanner->at = sample->text;
    scanner->end = kept;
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

/* Takes a run of letters. True if it is `word` but for one letter and for their order. */
static bool take_misspelling(struct scanner *scanner, const char *word)
{
    uint32_t letters = 0;
    size_t length = 0, missing = 0;
    for (; scanner_at_letter(scanner); scanner->at++, length++)
        letters |= 1u << (scanner_peek(scanner) - 'a');
    for (const char *at = word; *at; at++)
        missing += !(letters >> (*at - 'a') & 1);
    return missing <= 1 && length <= strlen(word) + 1;
}

bool scanner_tail_has_end_mark(const char *data, size_t size, const char *word)
{
    struct scanner tail;
    struct scanner_sample sample;
    bool misspelt = false, line_ended = false; /* Both are about the last word so far. */
    for (scanner_open_tail(&tail, &sample, data, size); !scanner_at_end(&tail);) {
        struct scanner ahead = tail;
        if (!scanner_at_letter(&tail)) {
            misspelt &= !scanner_at_digit(&tail);
            line_ended |= scanner_at_line_end(&tail);
            tail.at++;
        } else if (scanner_take(&ahead, word) && !scanner_at_letter(&ahead)) {
            return true;
        } else {
            misspelt = take_misspelling(&tail, word);
            line_ended = false;
        }
    }
    return misspelt && line_ended;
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

#define FOUND_SIZE (FOUND_MAX * sizeof "<U+0000>" + sizeof "'...'")

/* Names what is at the cursor, in `room` if it must be quoted. */
static const char *describe(const struct scanner *scanner, char room[FOUND_SIZE])
{
    if (scanner_at_end(scanner))
        return "the end of the file";
    if (scanner_at_line_end(scanner))
        return "the end of the line";
    if (*scanner->at == ' ' || *scanner->at == '\t')
        return "a blank";
    if (blank_size(scanner) > 0) {
        snprintf(room, FOUND_SIZE, "the blank U+%04" PRIX32, next_character(scanner).code);
        return room;
    }

    struct scanner ahead = *scanner;
    bool separator = at_separator(&ahead);
    char *out = stpcpy(room, "'");
    do {
        struct character next = next_character(&ahead);
        if (next.code == 0)
            return "a NUL byte";
        if (unicode_is_utf8(next) && unicode_is_invisible(next.code))
            out += snprintf(out, sizeof "<U+000000>", "<U+%04" PRIX32 ">", next.code);
        else
            out = mempcpy(out, ahead.at, next.size);
        ahead.at += next.size;
    } while (!separator && !at_token_end(&ahead) && ahead.at - scanner->at < FOUND_MAX);
    stpcpy(out, separator || at_token_end(&ahead) ? "'" : "...'");
    return room;
}

enum spoold_status scanner_expected(const struct scanner *scanner, const char *format, ...)
{
    char expected[160], found[FOUND_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(expected, sizeof expected, format, arguments);
    va_end(arguments);
    return spoold_error(scanner->output, scanner_offset(scanner), "expected %s, found %s", expected,
                        describe(scanner, found));
}
