/* Tells a whole file, even one with a mistake in it, from the head of one. The format has no end
 * mark, so this counts the cases, and wants a line end after the last number. */
#include "game/game.h"

#include "game/fast.h"
#include "game/reader.h"

/* Counts the tokens that are left on the line, whatever they are. */
static uint64_t skip_line(struct scanner *scanner)
{
    uint64_t tokens = 0;
    const char *at = scanner->at;
    for (bool in_gap = true; at < scanner->end && *at != '\n' && *at != '\r';) {
        bool was_in_gap = in_gap;
        if (*at >= ' ' && *at <= '~') {
            in_gap = (*at == ' ') | (*at == ',') | (*at == ';') | (*at == '"');
            at++;
        } else {
            scanner->at = at;
            scanner_skip_blanks(scanner);
            in_gap = scanner->at > at;
            at = in_gap ? scanner->at : at + 1;
        }
        tokens += was_in_gap & !in_gap;
    }
    scanner->at = at;
    return tokens;
}

/* A CR at the very end is half a line end, if the line before it ended in CRLF. */
static bool has_final_line_end(const char *data, size_t size)
{
    struct scanner tail;
    struct scanner_sample sample;
    scanner_open_tail(&tail, &sample, data, size);
    if (tail.start == data && tail.end < data + size)
        return true; /* The scanner has dropped a Ctrl-Z, which ends the last line too. */
    bool ended = false, crlf = false;
    while (!scanner_at_end(&tail)) {
        ended &= skip_line(&tail) == 0;
        if (scanner_take(&tail, "\r\n"))
            ended = crlf = true;
        else if (scanner_take(&tail, "\n") || scanner_take(&tail, "\r"))
            ended = !crlf || tail.at[-1] == '\n' || !scanner_at_end(&tail);
    }
    return ended;
}

/* A line with a few counts too many or too few stands for the cases that were meant. */
static uint64_t skip_cases(struct scanner *scanner, bool starts_line)
{
    uint64_t tokens = skip_line(scanner), cases = (tokens + HEAP_TYPES / 2) / HEAP_TYPES;
    return cases == 0 && tokens > 0 && starts_line ? 1 : cases;
}

bool game_complete(const char *data, size_t size)
{
    if (!has_final_line_end(data, size))
        return false;

    struct scanner scanner;
    struct scanner_sample sample;
    scanner_open_head(&scanner, &sample, data, size);
    while (!scanner_at_digit(&scanner) && !scanner_at_end(&scanner))
        scanner.at++;
    uint64_t announced;
    if (!scanner_digits(&scanner, HEAP_COUNT_MAX, &announced))
        return false;

    uint64_t cases = skip_cases(&scanner, false);
    struct streak streak = {0};
    while (cases < announced && !scanner_at_end(&scanner)) {
        struct heap heaps[GAME_BATCH];
        scanner_skip_space(&scanner);
        size_t taken = game_read_fast(&scanner, PATH_FAST, &streak, heaps, GAME_BATCH);
        cases += taken + skip_cases(&scanner, taken == 0);
    }
    return cases >= announced;
}
