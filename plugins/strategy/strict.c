/* The contest's rules: at most 10 programs of at most 255 characters, in capitals, with no names or
 * comments, and a last line of '#'. */
#include "strategy.h"

#include "field.h"
#include "name.h"
#include "reader.h"
#include "scanner/strict.h"

/* The first breach of the rules on characters and lines, if `expected` is set. */
struct breach {
    struct scanner place;
    const char *expected;
};

/* Passes on only an error that lies before the breach. */
struct filter {
    struct spoold_output output;
    const struct breach *breach;
};

/* Moves to the next character that is no blank or line end. True if it is the first of its line. */
static bool skip_space(struct scanner *scanner)
{
    bool starts_line = scanner_offset(scanner) == 0;
    for (strict_skip_blanks(scanner); strict_take_line_end(scanner); strict_skip_blanks(scanner))
        starts_line = true;
    return starts_line;
}

/* Takes a program through its full stop, or returns what was expected. Line ends do not count. */
static const char *take_program(struct scanner *scanner)
{
    struct lexer lexer;
    lexer_open(&lexer, scanner);
    if (lexer.scanner.at == scanner->at && name_take(&lexer))
        return "a program with no name";
    for (unsigned length = 1; !scanner_at_end(scanner);) {
        if (strict_take_line_end(scanner))
            continue;
        char byte = *scanner->at;
        if (byte >= 'a' && byte <= 'z')
            return "capital letters";
        if (byte == '/' || byte > '~' || (byte < ' ' && byte != '\t'))
            return "only the words and marks of a program";
        if (length++ > CONTEST_LENGTH_MAX)
            return "a program to end within 255 characters";
        scanner->at++;
        if (byte == '.')
            break;
    }
    return NULL;
}

static const char *find_breach(struct scanner *scanner)
{
    for (unsigned programs = 0;; programs++) {
        bool starts_line = skip_space(scanner);
        if (scanner_at_end(scanner))
            return NULL;
        if (*scanner->at == '#' && !starts_line)
            return "'#' on a line of its own";
        if (scanner_take(scanner, "#")) {
            skip_space(scanner);
            return scanner_at_end(scanner) ? NULL : "the end of the file";
        }
        const char *expected = programs < CONTEST_PROGRAMS_MAX ? take_program(scanner)
                                                               : "'#' after at most 10 programs";
        if (expected)
            return expected;
    }
}

__attribute__((format(printf, 3, 0))) static void
filter_error(struct spoold_output *output, size_t offset, const char *format, va_list arguments)
{
    const struct breach *breach = ((struct filter *)output)->breach;
    if (!breach->expected || offset < scanner_offset(&breach->place))
        breach->place.output->error(breach->place.output, offset, format, arguments);
}

/* The grammar, without names. */
static bool check_grammar(struct scanner text, const struct breach *breach)
{
    struct filter filter = {.output.error = filter_error, .breach = breach};
    struct reader reader = {0};
    text.output = &filter.output;
    lexer_open(&reader.lexer, &text);
    for (uint32_t table; !reader_at_end_mark(&reader);)
        if (!reader_program(&reader, &table))
            return false;
    return true;
}

bool strategy_check_strict(const struct spoold_input *input, struct spoold_output *output)
{
    struct scanner text;
    if (!strict_open(&text, input, output))
        return false;
    struct breach breach = {.place = text};
    breach.expected = find_breach(&breach.place);
    /* Only a job's first error is reported, so one of grammar hides a later breach. */
    bool grammatical = check_grammar(text, &breach);
    return breach.expected ? strict_fail(&breach.place, breach.expected) : grammatical;
}
