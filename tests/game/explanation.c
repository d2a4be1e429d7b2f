#include "game/explanation.h"

#include "base/buffer.h"

#include <inttypes.h>

enum { MOST_LISTED = 1000 };

/* A number in halves, and how many there are of {1|-1}, {1/2|-1/2} and star. */
struct value {
    int64_t halves, hot, warm, stars;
};

static const struct type {
    const char *shape, *name;
    struct value value;
} types[1 + REFERENCE_TYPES] = {
    [1] = {".|.|.|.", "2", {.halves = 4}},
    {"....", "-2", {.halves = -4}},
    {"#..|..#", "{0|-1}", {.halves = -1, .warm = 1}},
    {"..#|#..", "{0|-1}", {.halves = -1, .warm = 1}},
    {".#|..|#.", "{1|0}", {.halves = 1, .warm = 1}},
    {"#.|..|.#", "{1|0}", {.halves = 1, .warm = 1}},
    {".#|.#|..", "1/2", {.halves = 1}},
    {"#.|#.|..", "1/2", {.halves = 1}},
    {"...|.##", "-1/2", {.halves = -1}},
    {"...|##.", "-1/2", {.halves = -1}},
    {"...|#.#", "*", {.stars = 1}},
    {"#.#|...", "*", {.stars = 1}},
    {".#|..|.#", "*", {.stars = 1}},
    {"#.|..|#.", "*", {.stars = 1}},
    {"..|..", "{1|-1}", {.hot = 1}},
};

static struct value plus(struct value sum, int type, int64_t count)
{
    struct value one = types[type].value;
    return (struct value){sum.halves + count * one.halves, (sum.hot + count * one.hot) % 2 != 0,
                          (sum.warm + count * one.warm) % 2 != 0,
                          (sum.stars + count * one.stars) % 2 != 0};
}

/* `side` is 1 for Alice and -1 for Bob. Nobody moves in a number while there is anything else. */
static bool starter_wins(struct value v, int64_t side)
{
    if (!v.hot && !v.warm && !v.stars)
        return side * v.halves > 0;
    return (v.hot &&
            !starter_wins((struct value){v.halves + 2 * side, 0, v.warm, v.stars}, -side)) ||
           (v.warm && !starter_wins((struct value){v.halves + side, v.hot, 0, v.stars}, -side)) ||
           (v.stars && !starter_wins((struct value){v.halves, v.hot, v.warm, 0}, -side));
}

static void add_value(struct buffer *text, const char *before, struct value v, const char *after)
{
    buffer_add_text(text, before);
    if (v.hot || v.warm) {
        int64_t swing = v.hot ? 2 : 1, warm = v.hot && v.warm;
        add_value(text, "{", (struct value){v.halves + swing, 0, warm, v.stars}, "|");
        add_value(text, "", (struct value){v.halves - swing, 0, warm, v.stars}, "}");
    } else if (v.halves % 2) {
        buffer_format(text, "%" PRId64 "/2%s", v.halves, v.stars ? "*" : "");
    } else if (v.halves || !v.stars) {
        buffer_format(text, "%" PRId64 "%s", v.halves / 2, v.stars ? "*" : "");
    } else {
        buffer_add_text(text, "*");
    }
    buffer_add_text(text, after);
}

static struct value after(struct value value, int type, const struct reference_domino *domino)
{
    value = plus(value, type, -1);
    value.halves += 2 * (int64_t)domino->spare;
    return value;
}

static void add_alice(struct buffer *text, const char *lead, int type,
                      const struct reference_domino *domino)
{
    buffer_format(text, "  %s on a board of type %d (%s), rows %d and %d of column %d\n", lead,
                  type, types[type].shape, domino->row, domino->row + 1, domino->column);
}

/* The best move on the first type that has a winning one. Returns the type, or 0. */
static int find_winning_move(const uint64_t *counts, struct value value,
                             struct reference_domino *best)
{
    for (int type = 1; type <= REFERENCE_TYPES; type++) {
        struct reference_domino moves[3];
        int count = counts[type - 1] ? reference_game_dominoes(type, true, moves) : 0;
        for (int i = 0; i < count; i++)
            *best = i == 0 || moves[i].spare > best->spare ? moves[i] : *best;
        if (count > 0 && !starter_wins(after(value, type, best), -1))
            return type;
    }
    return 0;
}

static void add_winning_move(struct buffer *text, const uint64_t *counts, struct value value)
{
    struct reference_domino move;
    int type = find_winning_move(counts, value, &move);
    if (type) {
        add_alice(text, "winning move:", type, &move);
        add_value(text, "  value after it: ", after(value, type, &move), "\n");
    }
}

static void add_reply(struct buffer *text, const uint64_t *counts, struct value value, int played,
                      const struct reference_domino *first)
{
    add_alice(text, "if Alice plays", played, first);
    if (first->spare < 0 && !starter_wins(plus(value, played, -1), 1)) {
        buffer_format(text, "    Bob answers on the same board, columns %d and %d of row %d",
                      first->rest_column, first->rest_column + 1, first->rest_row);
        add_value(text, ", leaving ", plus(value, played, -1), "\n");
        return;
    }
    value = after(value, played, first);
    for (int type = 1; type <= REFERENCE_TYPES; type++) {
        struct reference_domino moves[3];
        int count =
            counts[type - 1] > (type == played) ? reference_game_dominoes(type, false, moves) : 0;
        for (const struct reference_domino *move = moves; move < moves + count; move++) {
            if (starter_wins(after(value, type, move), 1))
                continue;
            buffer_format(
                text, "    Bob answers on %s board of type %d (%s), columns %d and %d of row %d",
                type == played ? "another" : "a", type, types[type].shape, move->column,
                move->column + 1, move->row);
            add_value(text, ", leaving ", after(value, type, move), "\n");
            return;
        }
    }
}

static void add_replies(struct buffer *text, const uint64_t *counts, struct value value)
{
    size_t before = text->size;
    for (int type = 1; type <= REFERENCE_TYPES; type++) {
        struct reference_domino moves[3];
        int count = counts[type - 1] ? reference_game_dominoes(type, true, moves) : 0;
        for (int i = 0; i < count; i++)
            add_reply(text, counts, value, type, &moves[i]);
    }
    buffer_add_text(text, text->size == before ? "  Alice has no move\n" : "");
}

static void add_sum(struct buffer *text, const uint64_t *counts)
{
    struct value sum = {0};
    for (int type = 1; type <= REFERENCE_TYPES; type++) {
        int64_t count = (int64_t)counts[type - 1];
        sum = plus(sum, type, count);
        if (count > 0) {
            buffer_format(text, "  type %d (%s): %" PRId64 " x %s", type, types[type].shape, count,
                          types[type].name);
            add_value(text, " = ", plus((struct value){0}, type, count), "");
            add_value(text, ", so far ", sum, "\n");
        }
    }
}

static struct value value_of(const uint64_t *counts)
{
    struct value value = {0};
    for (int type = 1; type <= REFERENCE_TYPES; type++)
        value = plus(value, type, (int64_t)counts[type - 1]);
    return value;
}

char *reference_game_judge(const uint64_t *counts, size_t cases)
{
    struct buffer text = {0};
    for (size_t i = 0; i < cases; i++, counts += REFERENCE_TYPES)
        buffer_format(&text, "Case #%zu: %s\n", i + 1,
                      starter_wins(value_of(counts), 1) ? "Alice" : "Bob");
    return buffer_text(&text);
}

char *reference_game_json(const uint64_t *counts, size_t cases)
{
    struct buffer text = {0};
    buffer_add_text(&text, "{\"cases\": [\n");
    for (size_t i = 0; i < cases; i++, counts += REFERENCE_TYPES) {
        struct value value = value_of(counts);
        struct reference_domino move;
        int type = find_winning_move(counts, value, &move);
        buffer_format(&text, "  {\"case\": %zu, \"winner\": \"%s\"", i + 1,
                      starter_wins(value, 1) ? "Alice" : "Bob");
        add_value(&text, ", \"value\": \"", value, "\", \"move\": ");
        if (type)
            buffer_format(&text, "{\"type\": %d, \"board\": \"%s\", \"row\": %d, \"column\": %d}",
                          type, types[type].shape, move.row, move.column);
        buffer_format(&text, "%s}%s\n", type ? "" : "null", i + 1 < cases ? "," : "");
    }
    buffer_add_text(&text, "]}\n");
    return buffer_text(&text);
}

char *reference_game_explain(const uint64_t *counts, size_t cases)
{
    struct buffer text = {0};
    size_t won = 0;
    for (size_t i = 0; i < cases; i++, counts += REFERENCE_TYPES) {
        struct value value = value_of(counts);
        bool alice_wins = starter_wins(value, 1);
        won += alice_wins;
        if (i >= MOST_LISTED)
            continue;
        buffer_format(&text, "Case #%zu: %s\n", i + 1, alice_wins ? "Alice" : "Bob");
        add_sum(&text, counts);
        add_value(&text, "  value: ", value, "\n");
        (alice_wins ? add_winning_move : add_replies)(&text, counts, value);
    }
    if (cases > MOST_LISTED)
        buffer_format(&text, "... and %zu more (%zu in all)\n", cases - MOST_LISTED, cases);
    buffer_format(&text, "Cases: %zu, won by Alice: %zu, by Bob: %zu\n", cases, won, cases - won);
    return buffer_text(&text);
}
