#include "rounds.h"

#include "report.h"

#include <inttypes.h>

enum { A, B, PLAYERS };

struct round {
    uint32_t number;
    const char *moves[PLAYERS];
    int32_t gains[PLAYERS], totals[PLAYERS];
};

struct match {
    const struct field *field;
    const struct rules *rules;
    uint32_t programs[PLAYERS];
    unsigned histories[PLAYERS];
    struct round round; /* The last one played. */
    struct printer printer;
};

/* How many programs `size` bytes stand for, and one of them. A name counts before a number. */
static uint32_t find_program(const struct field *field, const char *text, size_t size,
                             uint32_t *found)
{
    for (; size > 0 && *text == ' '; size--)
        text++;
    while (size > 0 && text[size - 1] == ' ')
        size--;
    uint32_t count = 0;
    for (uint32_t i = 0; i < field->count; i++) {
        if (!field->programs[i].colon)
            continue;
        struct name name = field_name(field, i);
        if (strlen(name.text) == size && memcmp(name.text, text, size) == 0) {
            *found = i;
            count++;
        }
    }
    struct scanner digits = {.at = text, .end = text + size};
    uint64_t number;
    if (count > 0 || !scanner_digits(&digits, field->count, &number) || !scanner_at_end(&digits) ||
        number == 0)
        return count;
    *found = (uint32_t)number - 1;
    return 1;
}

/* A name may hold commas, so each comma is tried. */
static bool find_players(struct match *match, const char *pair)
{
    const struct field *field = match->field;
    for (const char *comma = pair; (comma = strchr(comma, ',')); comma++) {
        uint32_t a = find_program(field, pair, (size_t)(comma - pair), &match->programs[A]);
        uint32_t b = a ? find_program(field, comma + 1, strlen(comma + 1), &match->programs[B]) : 0;
        if (a == 1 && b == 1)
            return true;
        if (b > 0) {
            spoold_error(
                field->text.output, SPOOLD_NOWHERE,
                "expected two programs in match, found several named '%s': give a number instead",
                field_name(field, match->programs[a > 1 ? A : B]).text);
            return false;
        }
    }
    spoold_error(field->text.output, SPOOLD_NOWHERE,
                 "expected match=A,B, each the name of a program or a number from 1 to %" PRIu32
                 ", found '%s'",
                 field->count, pair);
    return false;
}

static uint32_t table_of(const struct match *match, int player)
{
    return match->field->programs[match->programs[player]].table;
}

static int64_t final_score(const struct match *match, int player)
{
    return match_score(match->rules, table_of(match, player), table_of(match, !player));
}

/* False once all that are listed have been played. */
static bool play_round(struct match *match)
{
    struct round *round = &match->round;
    if (round->number == match->rules->rounds || round->number == EXPLAIN_LIST_MAX)
        return false;
    round->number++;
    const enum move moves[] = {table_move(table_of(match, A), match->histories[A]),
                               table_move(table_of(match, B), match->histories[B])};
    for (int me = A; me < PLAYERS; me++) {
        round->moves[me] = moves[me] == CHEAT ? "CHEAT" : "TRADE";
        round->gains[me] = match->rules->payoff[moves[me]][moves[!me]];
        round->totals[me] += round->gains[me];
        match->histories[me] = history_after(match->histories[me], moves[me], moves[!me]);
    }
    return true;
}

/* A `layout` takes the round's number, then both players' moves, gains and totals. */
#define PRINT_ROUND(match, layout)                                                            \
    printer_format(&(match)->printer, layout, (match)->round.number, (match)->round.moves[A], \
                   (match)->round.moves[B], (match)->round.gains[A], (match)->round.gains[B], \
                   (match)->round.totals[A], (match)->round.totals[B])

static void print_text(struct match *match)
{
    struct printer *printer = &match->printer;
    for (int player = A; player < PLAYERS; player++) {
        struct name name = field_name(match->field, match->programs[player]);
        printer_format(printer, "%c: program %" PRIu32 "%s%s\n", "AB"[player],
                       match -> programs[player] + 1, name.text[0] ? ", " : "", name.text);
    }
    printer_text(printer, "\n  round  A      B      A gets  B gets   A total   B total\n");
    while (play_round(match))
        PRINT_ROUND(match, "  %5u  %s  %s  %6d  %6d  %8d  %8d\n");
    printer_end_list(printer, "  ", match->rules->rounds);
    printer_format(printer, "\nA scores %" PRId64 ", B scores %" PRId64 "\n", final_score(match, A),
                   final_score(match, B));
}

static void print_csv(struct match *match)
{
    printer_text(&match->printer, "round,a_move,b_move,a_gets,b_gets,a_total,b_total\n");
    while (play_round(match))
        PRINT_ROUND(match, "%u,%s,%s,%d,%d,%d,%d\n");
}

static void print_json(struct match *match)
{
    struct printer *printer = &match->printer;
    printer_format(printer, "{\"rounds\": %" PRIu32 ", \"players\": [", match->rules->rounds);
    for (int player = A; player < PLAYERS; player++) {
        printer_format(printer,
                       "%s\n  {\"program\": %" PRIu32 ", \"name\": ", player == A ? "" : ",",
                       match->programs[player] + 1);
        report_json_name(match->field, match->programs[player], printer);
        printer_format(printer, ", \"score\": %" PRId64 "}", final_score(match, player));
    }
    printer_text(printer, "\n], \"played\": [");
    while (play_round(match)) {
        printer_text(printer, match->round.number > 1 ? ",\n  " : "\n  ");
        PRINT_ROUND(match, "{\"round\": %u, \"moves\": [\"%s\", \"%s\"], \"gets\": [%d, %d], "
                           "\"totals\": [%d, %d]}");
    }
    printer_text(printer, "\n]}\n");
}

enum spoold_status rounds_show(const struct field *field, const struct rules *rules,
                               const char *pair, int64_t format)
{
    struct match match = {
        .field = field, .rules = rules, .histories = {HISTORY_NONE, HISTORY_NONE}};
    if (format == FORMAT_HTML)
        return spoold_error(field->text.output, SPOOLD_NOWHERE,
                            "expected match or format=html, found both");
    if (!find_players(&match, pair))
        return SPOOLD_ERROR;
    printer_open(&match.printer, field->text.output);
    (format == FORMAT_JSON ? print_json : format == FORMAT_CSV ? print_csv : print_text)(&match);
    printer_close(&match.printer);
    return SPOOLD_OK;
}
