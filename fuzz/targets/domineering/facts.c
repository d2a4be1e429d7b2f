#include "targets/domineering/facts.h"

#include "harness/pace.h"
#include "harness/promise.h"

#include <math.h>

enum { MOST_LISTED = 1000 };

static struct tree *read_game(const json_t *answer, const char *key)
{
    if (!json_object_get(answer, key))
        return NULL;
    const char *text = result_string(answer, key);
    struct tree *tree = tree_parse(&text);
    PROMISE(tree && !*text, "the %s is not in the usual notation", key);
    return tree;
}

struct facts facts_read(const struct result *result, size_t index)
{
    const json_t *answer = json_array_get(json_object_get(result->json, "cases"), index);
    PROMISE(answer, "case %zu is missing", index + 1);
    struct facts facts = {.value = read_game(answer, "value"),
                          .temperature = read_game(answer, "temperature")};
    for (int player = 0; player < 2; player++) {
        const json_t *move = json_object_get(answer, player == 0 ? "alice" : "bob");
        const json_t *cell = json_array_get(json_object_get(move, "cells"), 0);
        facts.wins[player] = !json_is_null(move);
        if (facts.wins[player])
            facts.moves[player] =
                (struct move_claimed){(int)result_number(move, "board") - 1,
                                      (int)json_integer_value(json_array_get(cell, 0)) - 1,
                                      (int)json_integer_value(json_array_get(cell, 1)) - 1};
    }
    return facts;
}

void facts_free(struct facts *facts)
{
    tree_free(facts->value);
    tree_free(facts->temperature);
}

void facts_check_value(const struct facts *facts)
{
    PROMISE(facts->value && facts->temperature, "the value or the temperature is missing");
    PROMISE(tree_is_canonical(facts->value), "the value is not canonical");
    /* Drawing a thermograph costs about as much as a whole small job for each node. */
    const struct tree *value = facts->value;
    if (value->is_number || pace_allows(value->place / 16, &value->place, sizeof value->place))
        PROMISE(facts->temperature->is_number &&
                    facts->temperature->number == tree_temperature(value),
                "the temperature is %g", tree_temperature(value));
}

/* For a canonical x + *n, gives n and sets x. For any other game, -1. */
static int nimber_of(const struct tree *tree, double *number)
{
    *number = tree->number;
    if (tree->is_number)
        return 0;
    unsigned seen[2] = {0};
    for (int side = 0; side < 2; side++) {
        for (const struct tree *option = tree->options[side]; option; option = option->sibling) {
            double own;
            int nimber = nimber_of(option, &own);
            if (nimber < 0 || (seen[0] && own != *number))
                return -1;
            *number = own;
            seen[side] |= 1U << nimber;
        }
    }
    return seen[0] == seen[1] && (seen[0] & (seen[0] + 1)) == 0 ? __builtin_popcount(seen[0]) : -1;
}

static int height_of(const struct tree *tree)
{
    int height = 0;
    for (int side = 0; side < 2 && !tree->is_number; side++) {
        for (const struct tree *option = tree->options[side]; option; option = option->sibling) {
            int own = 1 + height_of(option);
            height = own > height ? own : height;
        }
    }
    return height;
}

/* The number at which play stops, if this side starts. */
static double stop_of(const struct tree *tree, int side)
{
    if (tree->is_number)
        return tree->number;
    double best = side == 0 ? -HUGE_VAL : HUGE_VAL;
    for (const struct tree *option = tree->options[side]; option; option = option->sibling) {
        double stop = stop_of(option, !side);
        best = (side == 0 ? stop > best : stop < best) ? stop : best;
    }
    return best;
}

static int count_of(const struct tree *option)
{
    return option ? 1 + count_of(option->sibling) : 0;
}

static double compare_games(const struct tree *a, const struct tree *b);

static double compare_options(const struct tree *a, const struct tree *b)
{
    double order = a->sibling ? compare_options(a->sibling, b->sibling) : 0;
    return order != 0 ? order : compare_games(a, b);
}

/* Below 0 if `a` is written first: the lower tree, then the greater left stop, then the one with
 * fewer options, and then by those. */
static double compare_games(const struct tree *a, const struct tree *b)
{
    double order = height_of(a) - height_of(b);
    order = order != 0 ? order : stop_of(b, 0) - stop_of(a, 0);
    for (int side = 0; side < 2 && order == 0 && !a->is_number; side++)
        order = count_of(a->options[side]) - count_of(b->options[side]);
    for (int side = 0; side < 2 && order == 0 && !a->is_number; side++)
        order = compare_options(a->options[side], b->options[side]);
    return order;
}

static void add_game(struct buffer *text, const struct tree *tree);

/* A tree has them last first. */
static void add_options(struct buffer *text, const struct tree *option)
{
    if (option->sibling) {
        PROMISE(compare_games(option->sibling, option) < 0, "the value's options are out of order");
        add_options(text, option->sibling);
        buffer_add_text(text, ",");
    }
    add_game(text, option);
}

static void add_game(struct buffer *text, const struct tree *tree)
{
    double number;
    int nimber = nimber_of(tree, &number);
    if (nimber < 0) {
        const struct tree *left = tree->options[0], *right = tree->options[1];
        PROMISE(left->sibling || right->sibling || !left->is_number || !right->is_number ||
                    left->number > right->number,
                "a number is written with braces");
        buffer_add_text(text, "{");
        add_options(text, left);
        buffer_add_text(text, "|");
        add_options(text, right);
        buffer_add_text(text, "}");
        return;
    }
    long denominator = 1;
    for (; number != (double)(long)number; denominator *= 2)
        number *= 2;
    if (number != 0 || nimber == 0)
        buffer_format(text, "%ld", (long)number);
    if (denominator > 1)
        buffer_format(text, "/%ld", denominator);
    buffer_add_text(text, nimber > 0 ? "*" : "");
    if (nimber > 1)
        buffer_format(text, "%d", nimber);
}

static void add_value(struct buffer *text, const struct facts *facts, const char *before,
                      const char *between, const char *after)
{
    if (!facts->value)
        return;
    buffer_add_text(text, before);
    add_game(text, facts->value);
    buffer_add_text(text, between);
    add_game(text, facts->temperature);
    buffer_add_text(text, after);
}

static void add_move(struct buffer *text, const struct facts *facts, int player, bool json)
{
    struct move_claimed move = facts->moves[player];
    int board = move.board + 1, row = move.row + 1, column = move.column + 1;
    if (json)
        buffer_format(text, ", \"%s\": ", player ? "bob" : "alice");
    else
        buffer_format(text, "  %s, moving first, ", player ? "Bob" : "Alice");
    if (!facts->wins[player])
        buffer_add_text(text, json ? "null" : "loses\n");
    else if (json)
        buffer_format(text, "{\"board\": %d, \"cells\": [[%d, %d], [%d, %d]]}", board, row, column,
                      row + !player, column + player);
    else if (player)
        buffer_format(text, "wins on board %d: row %d, columns %d and %d\n", board, row, column,
                      column + 1);
    else
        buffer_format(text, "wins on board %d: column %d, rows %d and %d\n", board, column, row,
                      row + 1);
}

char *facts_write(const struct facts *cases, size_t count, enum format format)
{
    static const char *const winners[2][2] = {{"Second", "Bob"}, {"Alice", "First"}};
    struct buffer text = {0};
    buffer_add_text(&text, format == FORMAT_JSON ? "{\"cases\": [\n" : "");
    for (size_t number = 1; number <= count; number++) {
        const struct facts *facts = &cases[number - 1];
        const char *winner = winners[facts->wins[0]][facts->wins[1]];
        if (format == FORMAT_JUDGE) {
            buffer_format(&text, "Case #%zu: %s", number, winner);
            add_value(&text, facts, ", value ", ", temperature ", "");
            buffer_add_text(&text, "\n");
        } else if (format == FORMAT_JSON) {
            buffer_format(&text, "  {\"case\": %zu, \"winner\": \"%s\"", number, winner);
            add_move(&text, facts, 0, true);
            add_move(&text, facts, 1, true);
            add_value(&text, facts, ", \"value\": \"", "\", \"temperature\": \"", "\"");
            buffer_add_text(&text, number < count ? "},\n" : "}\n");
        } else if (number <= MOST_LISTED) {
            buffer_format(&text, "Case #%zu: %s\n", number, winner);
            add_move(&text, facts, 0, false);
            add_move(&text, facts, 1, false);
            add_value(&text, facts, "  value: ", "\n  temperature: ", "\n");
        }
    }
    if (format == FORMAT_EXPLAIN && count > MOST_LISTED)
        buffer_format(&text, "... and %zu more (%zu in all)\n", count - MOST_LISTED, count);
    buffer_add_text(&text, format == FORMAT_JSON ? "]}\n" : "");
    return buffer_text(&text);
}
