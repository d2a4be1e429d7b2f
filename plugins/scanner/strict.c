#include "scanner/strict.h"

#include <inttypes.h>
#include <stdio.h>

bool strict_open(struct scanner *scanner, const struct spoold_input *input,
                 struct spoold_output *output)
{
    if (!scanner_open(scanner, input, output))
        return false;
    scanner->end = input->data + input->size;
    if (scanner_offset(scanner) > 0)
        spoold_error(output, 0, "expected ASCII (strict), found a byte-order mark");
    return scanner_offset(scanner) == 0;
}

bool strict_fail(const struct scanner *scanner, const char *what)
{
    struct scanner ahead = *scanner;
    if (scanner_peek(scanner) == '\r' && !strict_take_line_end(&ahead))
        spoold_error(scanner->output, scanner_offset(scanner),
                     "expected LF or CRLF (strict), found CR alone");
    else
        scanner_expected(scanner, "%s (strict)", what);
    return false;
}

void strict_skip_blanks(struct scanner *scanner)
{
    while (scanner_peek(scanner) == ' ' || scanner_peek(scanner) == '\t')
        scanner->at++;
}

bool strict_take_line_end(struct scanner *scanner)
{
    return scanner_take(scanner, "\n") || scanner_take(scanner, "\r\n");
}

bool strict_number(struct scanner *scanner, uint64_t min, uint64_t max, const char *what,
                   uint64_t *number)
{
    strict_skip_blanks(scanner);
    const char *start = scanner->at;
    if (scanner_number(scanner, max, number) && *number >= min)
        return true;
    scanner->at = start;
    char range[128];
    snprintf(range, sizeof range, "%s from %" PRIu64 " to %" PRIu64, what, min, max);
    return strict_fail(scanner, range);
}

bool strict_end_line(struct scanner *scanner)
{
    strict_skip_blanks(scanner);
    return scanner_at_end(scanner) || strict_take_line_end(scanner) ||
           strict_fail(scanner, "the end of the line");
}

bool strict_end_file(struct scanner *scanner)
{
    do
        strict_skip_blanks(scanner);
    while (strict_take_line_end(scanner));
    return scanner_at_end(scanner) || strict_fail(scanner, "the end of the file");
}
