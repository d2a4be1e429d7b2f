#include "targets/strategy/expected.h"

#include "base/memory.h"
#include "harness/promise.h"
#include "strategy/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_LISTED = 1000, MOST_ON_SCREEN = 20, MOST_IN_TABLE = 200 };

/* Two rounds can have gone in 16 ways, so a match has entered a cycle by round LEAD_IN. */
enum { LONGEST_CYCLE = 16, LEAD_IN = 2 + LONGEST_CYCLE, WATCHED = LEAD_IN + 2 * LONGEST_CYCLE };

struct row {
    int64_t total;
    size_t rank, first_alike, alike; /* The last: how many programs this one is the first of. */
    size_t by_rank;                  /* Which program stands at this place of the ranking. */
};

struct facts {
    struct tournament of;
    size_t count, behaviours;
    struct row *rows;
    int64_t *scores; /* Row by row, each program against a copy of itself too. */
    struct buffer text;
};

#define SAY(facts, ...) buffer_format(&(facts)->text, __VA_ARGS__)

/* A match too long to play: watches its start, finds the period of its payoffs, and multiplies. */
static int64_t long_match(const struct reference_field *field, struct reference_rules rules,
                          size_t me, size_t you)
{
    int64_t score[WATCHED + 1], rounds = rules.rounds - LEAD_IN;
    for (rules.rounds = LEAD_IN; rules.rounds <= WATCHED; rules.rounds++)
        score[rules.rounds] = reference_match(field, rules, me, you);
    for (int period = 1; period <= LONGEST_CYCLE; period++) {
        int64_t gain = score[LEAD_IN + period] - score[LEAD_IN];
        int round = LEAD_IN;
        while (round + period <= WATCHED && score[round + period] - score[round] == gain)
            round++;
        if (round + period > WATCHED)
            return rounds / period * gain + score[LEAD_IN + rounds % period];
    }
    promise_broken("a match of the reference has no cycle");
}

static int64_t match(const struct reference_field *field, struct reference_rules rules, size_t me,
                     size_t you)
{
    return rules.rounds > WATCHED ? long_match(field, rules, me, you)
                                  : reference_match(field, rules, me, you);
}

static int64_t score(const struct facts *facts, size_t me, size_t you)
{
    return facts->scores[me * facts->count + you];
}

/* Only the first of those that are alike plays, so that a field can be longer than any list. */
static void gather(struct facts *facts)
{
    size_t count = facts->count;
    struct row *rows = facts->rows = memory_zeroed((count + 1) * sizeof *rows);
    facts->scores = memory_zeroed((count * count + 1) * sizeof *facts->scores);
    for (size_t me = 0; me < count; me++) {
        size_t first = 0;
        while (first < me && !(rows[first].alike && reference_alike(facts->of.field, first, me)))
            first++;
        rows[me].first_alike = first;
        facts->behaviours += rows[first].alike++ == 0;
    }
    for (size_t me = 0; me < count; me++) {
        for (size_t you = 0; you < count; you++) {
            size_t a = rows[me].first_alike, b = rows[you].first_alike;
            facts->scores[me * count + you] = a == me && b == you
                                                  ? match(facts->of.field, facts->of.rules, me, you)
                                                  : score(facts, a, b);
            rows[me].total += you == me ? 0 : score(facts, me, you);
        }
    }
    for (size_t me = 0; me < count; me++) {
        size_t better = 0, earlier_equals = 0;
        for (size_t you = 0; you < count; you++) {
            better += rows[you].total > rows[me].total;
            earlier_equals += you < me && rows[you].total == rows[me].total;
        }
        rows[me].rank = better + 1;
        rows[better + earlier_equals].by_rank = me;
    }
}

static const char *name_of(const struct facts *facts, size_t program)
{
    return facts->of.source->entries[program].name;
}

static void say_name(struct facts *facts, const char *before, size_t program, const char *after)
{
    if (name_of(facts, program))
        SAY(facts, "%s%s%s", before, name_of(facts, program), after);
}

static void say_json_name(struct facts *facts, size_t program)
{
    const char *name = name_of(facts, program);
    SAY(facts, ", \"name\": %s", name ? "\"" : "null");
    for (; name && *name; name++)
        SAY(facts, "%s%c%s", strchr("\"\\", *name) ? "\\" : "", *name, name[1] ? "" : "\"");
}

static void say_html_name(struct facts *facts, size_t program)
{
    static const char marks[] = "&<>\"", *const entities[] = {"amp", "lt", "gt", "quot"};
    const char *name = name_of(facts, program);
    SAY(facts, "<bdi>");
    if (!name)
        SAY(facts, "Program %zu", program + 1);
    for (; name && *name; name++)
        if (strchr(marks, *name))
            SAY(facts, "&%s;", entities[strchr(marks, *name) - marks]);
        else
            SAY(facts, "%c", *name);
    SAY(facts, "</bdi>");
}

static void say_csv_name(struct facts *facts, size_t program)
{
    static const char *const signs[] = {"=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20"};
    const char *name = name_of(facts, program) ? name_of(facts, program) : "";
    const char *quote = name[strcspn(name, ",;\"")] ? "\"" : "";
    SAY(facts, "%s", quote);
    for (const char *at = name; *at; at++) {
        const char *start = at;
        while (start > name && strchr(" \"", start[-1]))
            start--;
        for (size_t i = 0; (start == name || start[-1] == ';') && i < COUNT_OF(signs); i++)
            SAY(facts, "%s", strncmp(at, signs[i], strlen(signs[i])) == 0 ? "'" : "");
        SAY(facts, "%s%c", *at == '"' ? "\"" : "", *at);
    }
    SAY(facts, "%s", quote);
}

static void say_summary(struct facts *facts, const char *between)
{
    struct reference_rules rules = facts->of.rules;
    SAY(facts, "%zu program%s, %zu distinct behaviour%s, %d round%s a match%s", facts->count,
        facts->count == 1 ? "" : "s", facts->behaviours, facts->behaviours == 1 ? "" : "s",
        rules.rounds, rules.rounds == 1 ? "" : "s", between);
    SAY(facts,
        "Both trade: %+d each. Both cheat: %+d each. Otherwise the cheat gets %+d and the trader "
        "%+d.",
        rules.reward, rules.punishment, rules.temptation, rules.sucker);
}

static int wider(int width, int64_t number)
{
    int needed = snprintf(NULL, 0, "%" PRId64, number);
    return needed > width ? needed : width;
}

static void say_rest(struct facts *facts, const char *indent, size_t total)
{
    if (total == 0)
        SAY(facts, "  none\n");
    if (total > MOST_LISTED)
        SAY(facts, "%s... and %zu more (%zu in all)\n", indent, total - MOST_LISTED, total);
}

/* Both return how many entries the list has. */
static size_t say_alike(struct facts *facts, bool json)
{
    size_t groups = 0;
    for (size_t first = 0; first < facts->count; first++) {
        if (facts->rows[first].alike < 2)
            continue;
        SAY(facts, "%s", !json ? "  " : groups ? ",\n    [" : "\n    [");
        for (size_t i = first, listed = 0; i < facts->count; i++) {
            if (facts->rows[i].first_alike != first || (!json && ++listed > MOST_LISTED))
                continue;
            SAY(facts, "%s%zu", i > first ? ", " : "", i + 1);
            if (!json)
                say_name(facts, " (", i, ")");
        }
        SAY(facts, "%s", json ? "]" : "\n");
        if (!json)
            say_rest(facts, "    ", facts->rows[first].alike);
        groups++;
    }
    return groups;
}

static size_t say_dead(struct facts *facts, bool json)
{
    struct reference_branch *dead =
        memory_resize(NULL, facts->of.source->letters.size, sizeof *dead);
    size_t total = 0;
    for (size_t program = 0; program < facts->count; program++) {
        size_t count = reference_dead_branches(facts->of.field, program, dead);
        for (size_t i = 0; i < count; i++, total++) {
            struct place place = facts->of.source->places[dead[i].letter];
            const char *keyword = dead[i].is_else ? "ELSE" : "THEN";
            if (json) {
                SAY(facts,
                    "%s\n    {\"program\": %zu, \"line\": %zu, \"column\": %zu, \"branch\": "
                    "\"%s\", \"cause\": \"%s\"}",
                    total ? "," : "", program + 1, place.line, place.column, keyword,
                    dead[i].impossible ? "conditions" : "own_moves");
            } else if (total < MOST_LISTED) {
                SAY(facts, "  program %zu", program + 1);
                say_name(facts, " (", program, ")");
                SAY(facts, ", %s at line %zu, column %zu: %s\n", keyword, place.line, place.column,
                    dead[i].impossible ? "the conditions rule it out"
                                       : "the program's own moves never lead there");
            }
        }
    }
    free(dead);
    return total;
}

static void say_screen_table(struct facts *facts)
{
    int width = wider(0, (int64_t)facts->count);
    for (size_t i = 0; i < facts->count * facts->count; i++)
        if (i / facts->count != i % facts->count)
            width = wider(width, facts->scores[i]);
    SAY(facts, "\nHead to head: what the row scores against the column\n    ");
    for (size_t you = 0; you < facts->count; you++)
        SAY(facts, "  %*zu", width, you + 1);
    for (size_t me = 0; me < facts->count; me++) {
        SAY(facts, "\n%4zu", me + 1);
        for (size_t you = 0; you < facts->count; you++)
            if (you == me)
                SAY(facts, "  %*c", width, '.');
            else
                SAY(facts, "  %*" PRId64, width, score(facts, me, you));
        say_name(facts, "  ", me, "");
    }
    SAY(facts, "\n");
}

static void say_explain(struct facts *facts)
{
    say_summary(facts, "\n");
    SAY(facts, "\n");
    if (facts->count == 0)
        return;
    int width = 5;
    for (size_t i = 0; i < facts->count; i++)
        width = wider(width, facts->rows[i].total);
    SAY(facts, "\nRanking\n  rank  program  %*s  line%s", width, "total",
        facts->of.source->has_names ? "  name" : "");
    for (size_t i = 0; i < facts->count && i < MOST_LISTED; i++) {
        size_t me = facts->rows[i].by_rank;
        SAY(facts, "\n%6zu%9zu  %*" PRId64 "  %4zu", facts->rows[me].rank, me + 1, width,
            facts->rows[me].total, facts->of.source->entries[me].line);
        say_name(facts, "  ", me, "");
    }
    SAY(facts, "\n");
    say_rest(facts, "  ", facts->count);
    SAY(facts, "\nPrograms that behave alike\n");
    say_rest(facts, "  ", say_alike(facts, false));
    SAY(facts, "\nBranches that can never be taken\n");
    say_rest(facts, "  ", say_dead(facts, false));
    if (facts->count >= 2 && facts->count <= MOST_ON_SCREEN)
        say_screen_table(facts);
}

static void close_array(struct facts *facts, size_t count, const char *after)
{
    SAY(facts, "%s]%s", count ? "\n  " : "", after);
}

static void say_json(struct facts *facts)
{
    struct reference_rules rules = facts->of.rules;
    SAY(facts, "{\n  \"programs\": %zu,\n  \"behaviours\": %zu,\n  \"rounds\": %d,\n", facts->count,
        facts->behaviours, rules.rounds);
    SAY(facts,
        "  \"payoffs\": {\"reward\": %d, \"punishment\": %d, \"temptation\": %d, \"sucker\": "
        "%d},\n  \"ranking\": [",
        rules.reward, rules.punishment, rules.temptation, rules.sucker);
    for (size_t i = 0; i < facts->count; i++) {
        size_t me = facts->rows[i].by_rank;
        SAY(facts, "%s\n    {\"rank\": %zu, \"program\": %zu", i ? "," : "", facts->rows[me].rank,
            me + 1);
        if (facts->of.source->has_names)
            say_json_name(facts, me);
        SAY(facts, ", \"line\": %zu, \"total\": \"%" PRId64 "\"}",
            facts->of.source->entries[me].line, facts->rows[me].total);
    }
    close_array(facts, facts->count, ",\n  \"alike\": [");
    close_array(facts, say_alike(facts, true), ",\n  \"dead_branches\": [");
    close_array(facts, say_dead(facts, true), ",\n  \"head_to_head\": ");
    if (facts->count > MOST_IN_TABLE) {
        SAY(facts, "null\n}\n");
        return;
    }
    SAY(facts, "[");
    for (size_t me = 0; me < facts->count; me++) {
        SAY(facts, "%s\n    [", me ? "," : "");
        for (size_t you = 0; you < facts->count; you++) {
            if (you == me)
                SAY(facts, "null");
            else
                SAY(facts, "%" PRId64, score(facts, me, you));
            SAY(facts, "%s", you + 1 < facts->count ? ", " : "]");
        }
    }
    close_array(facts, facts->count, "\n}\n");
}

static void say_csv(struct facts *facts)
{
    SAY(facts, "rank,program,name,total\n");
    for (size_t i = 0; i < facts->count; i++) {
        size_t me = facts->rows[i].by_rank;
        SAY(facts, "%zu,%zu,", facts->rows[me].rank, me + 1);
        say_csv_name(facts, me);
        SAY(facts, ",%" PRId64 "\n", facts->rows[me].total);
    }
}

/* The nearest of nine evenly spaced shades; of two as near, the higher. */
static int shade(int64_t value, int64_t lowest, int64_t highest)
{
    int found = 0;
    while (found < 8 && 16 * (value - lowest) >= (2 * found + 1) * (highest - lowest))
        found++;
    return lowest == highest ? 4 : found;
}

static void say_heat_map(struct facts *facts, size_t shown)
{
    const struct row *rows = facts->rows;
    int64_t low = score(facts, rows[0].by_rank, rows[1].by_rank), high = low;
    for (size_t i = 0; i < shown * shown; i++) {
        int64_t value = i / shown == i % shown
                            ? low
                            : score(facts, rows[i / shown].by_rank, rows[i % shown].by_rank);
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    SAY(facts,
        "<h2>Head to head</h2>\n<p>What the row scores against the column, from <span "
        "class=\"h%d\">%" PRId64 "</span> to <span class=\"h%d\">%" PRId64
        "</span>%s.</p>\n<table id=\"matches\">\n<thead><tr><td></td>",
        shade(low, low, high), low, shade(high, low, high), high,
        shown < facts->count ? ", among the first 200 of the ranking" : "");
    for (size_t i = 0; i < shown; i++) {
        SAY(facts, "<th scope=\"col\">");
        say_html_name(facts, rows[i].by_rank);
        SAY(facts, "</th>");
    }
    SAY(facts, "</tr></thead>\n");
    for (size_t i = 0; i < shown; i++) {
        SAY(facts, "<tr><th scope=\"row\">");
        say_html_name(facts, rows[i].by_rank);
        SAY(facts, "</th>");
        for (size_t j = 0; j < shown; j++) {
            int64_t value = score(facts, rows[i].by_rank, rows[j].by_rank);
            if (i == j)
                SAY(facts, "<td></td>");
            else
                SAY(facts, "<td class=\"h%d\">%" PRId64 "</td>", shade(value, low, high), value);
        }
        SAY(facts, "</tr>\n");
    }
    SAY(facts, "</table>\n");
}

/* The head of the page is a constant, and the one thing that this file takes from the solver. */
static void say_html(struct facts *facts)
{
    SAY(facts, "%s<p>", report_html_head);
    say_summary(facts, ".<br>\n");
    SAY(facts,
        "</p>\n<h2>Ranking</h2>\n<table id=\"ranking\">\n"
        "<thead><tr><th>Rank</th><th>Program</th><th>Name</th><th>Total</th></tr></thead>\n");
    for (size_t i = 0; i < facts->count; i++) {
        size_t me = facts->rows[i].by_rank;
        SAY(facts, "<tr><td>%zu</td><td>%zu</td><td>", facts->rows[me].rank, me + 1);
        say_html_name(facts, me);
        SAY(facts, "</td><td>%" PRId64 "</td></tr>\n", facts->rows[me].total);
    }
    SAY(facts, "</table>\n");
    if (facts->count >= 2)
        say_heat_map(facts, facts->count < MOST_IN_TABLE ? facts->count : MOST_IN_TABLE);
    SAY(facts, "</body>\n</html>\n");
}

char *expected_report(const struct tournament *tournament, const char *format)
{
    struct facts facts = {.of = *tournament, .count = reference_count(tournament->field)};
    gather(&facts);
    if (strcmp(format, "explain") == 0)
        say_explain(&facts);
    else if (strcmp(format, "json") == 0)
        say_json(&facts);
    else if (strcmp(format, "csv") == 0)
        say_csv(&facts);
    else if (strcmp(format, "html") == 0)
        say_html(&facts);
    else
        for (size_t i = 0; i < facts.count; i++)
            SAY(&facts, "%3" PRId64 "\n", facts.rows[i].total);
    free(facts.scores);
    free(facts.rows);
    return buffer_text(&facts.text);
}

/* How many programs the text picks, and one of them. */
static size_t pick(const struct facts *facts, const char *from, const char *to, size_t *program)
{
    SCOPED_BUFFER(word);
    buffer_add(&word, from, (size_t)(to - from));
    while (word.size > 0 && word.data[word.size - 1] == ' ')
        word.size--;
    const char *text = buffer_text(&word) + strspn(buffer_text(&word), " ");
    size_t count = 0;
    for (size_t i = 0; i < facts->count; i++)
        if (name_of(facts, i) && strcmp(name_of(facts, i), text) == 0 && count++ == 0)
            *program = i;
    if (count > 0 || text[strspn(text, "0123456789")])
        return count;
    *program = strtoul(text, NULL, 10) - 1;
    return *program < facts->count;
}

static void say_rounds(struct facts *facts, const size_t players[2], char format)
{
    struct reference_rules rules = facts->of.rules;
    const int gains[2][2] = {{rules.reward, rules.sucker}, {rules.temptation, rules.punishment}};
    char moves[2 * MOST_LISTED];
    size_t rounds = rules.rounds < MOST_LISTED ? (size_t)rules.rounds : MOST_LISTED;
    reference_moves(facts->of.field, players[0], players[1], rounds, moves);
    int a_total = 0, b_total = 0;
    for (size_t i = 0; i < rounds; i++) {
        bool a = moves[2 * i] == 'C', b = moves[2 * i + 1] == 'C';
        a_total += gains[a][b];
        b_total += gains[b][a];
        SAY(facts, "%s", format == 'j' && i > 0 ? "," : "");
        SAY(facts,
            format == 'j' ? "\n  {\"round\": %zu, \"moves\": [\"%s\", \"%s\"], \"gets\": [%d, %d], "
                            "\"totals\": [%d, %d]}"
            : format == 'c' ? "%zu,%s,%s,%d,%d,%d,%d\n"
                            : "%7zu%7s%7s%8d%8d%10d%10d\n",
            i + 1, a ? "CHEAT" : "TRADE", b ? "CHEAT" : "TRADE", gains[a][b], gains[b][a], a_total,
            b_total);
    }
}

static void say_match(struct facts *facts, const size_t players[2], const char *format)
{
    const int64_t scores[] = {match(facts->of.field, facts->of.rules, players[0], players[1]),
                              match(facts->of.field, facts->of.rules, players[1], players[0])};
    if (strcmp(format, "csv") == 0) {
        SAY(facts, "round,a_move,b_move,a_gets,b_gets,a_total,b_total\n");
        say_rounds(facts, players, 'c');
    } else if (strcmp(format, "json") == 0) {
        SAY(facts, "{\"rounds\": %d, \"players\": [", facts->of.rules.rounds);
        for (int i = 0; i < 2; i++) {
            SAY(facts, "\n  {\"program\": %zu", players[i] + 1);
            say_json_name(facts, players[i]);
            SAY(facts, ", \"score\": %" PRId64 "}%s", scores[i], i ? "\n], \"played\": [" : ",");
        }
        say_rounds(facts, players, 'j');
        SAY(facts, "\n]}\n");
    } else {
        for (int i = 0; i < 2; i++) {
            SAY(facts, "%c: program %zu", 'A' + i, players[i] + 1);
            say_name(facts, ", ", players[i], "");
            SAY(facts, "\n");
        }
        SAY(facts, "\n  round  A      B      A gets  B gets   A total   B total\n");
        say_rounds(facts, players, 't');
        say_rest(facts, "  ", (size_t)facts->of.rules.rounds);
        SAY(facts, "\nA scores %" PRId64 ", B scores %" PRId64 "\n", scores[0], scores[1]);
    }
}

char *expected_match(const struct tournament *tournament, const char *format, const char *pair,
                     bool *is_shown)
{
    struct facts facts = {.of = *tournament, .count = reference_count(tournament->field)};
    size_t players[2] = {0}, firsts = 0, ways = 0;
    for (const char *at = pair; *at && ways == 0; at++) {
        firsts = *at == ',' ? pick(&facts, pair, at, &players[0]) : 0;
        ways = firsts ? firsts * pick(&facts, at + 1, at + strlen(at), &players[1]) : 0;
    }
    *is_shown = ways == 1 && strcmp(format, "html") != 0;
    if (*is_shown)
        say_match(&facts, players, format);
    else if (strcmp(format, "html") == 0)
        SAY(&facts, "expected match or format=html, found both");
    else if (ways > 1)
        SAY(&facts,
            "expected two programs in match, found several named '%s': give a number instead",
            name_of(&facts, players[firsts == 1]));
    else
        SAY(&facts,
            "expected match=A,B, each the name of a program or a number from 1 to %zu, found '%s'",
            facts.count, pair);
    return buffer_text(&facts.text);
}
