/* Holds domineering's winners, moves and values to a minimax. A position may rightly take for ever,
 * so a file with a large one is only read. */
#include "solver/oracle.h"

#include "domineering/reader.h"
#include "harness/pace.h"
#include "harness/promise.h"
#include "solver/layout.h"
#include "targets/domineering/positions.h"

#include <string.h>

enum { USUAL_CELLS = 14, VALUED_CELLS = 22, MOST_CELLS = 28 };

static bool is_solvable(const struct job *job, const struct positions *positions)
{
    size_t cost = 0;
    for (size_t i = 0; i < positions->count; i++) {
        const struct sum *sum = &positions->sums[i];
        if (i == KEPT_POSITIONS || sum->count > KEPT_BOARDS ||
            sum->free_cells > (job_option(job, "value") ? VALUED_CELLS : MOST_CELLS))
            return false;
        if (sum->free_cells > USUAL_CELLS)
            cost += (size_t)1 << (sum->free_cells - USUAL_CELLS) / 2;
    }
    return pace_allows(cost, job->file.data, job->file.size);
}

static void check_judge(const struct result *result, const struct positions *positions)
{
    struct buffer expected = {0};
    for (size_t i = 0; i < positions->count; i++)
        buffer_format(&expected, "Case #%zu: %s\n", i + 1,
                      reference_winner(positions->sums[i].boards, positions->sums[i].count));
    result_is(result, buffer_text(&expected));
}

static void check_move(const struct sum *sum, int player, const json_t *move)
{
    if (json_is_null(move)) {
        PROMISE(!reference_wins(sum->boards, sum->count, player), "a winner is given no move");
        return;
    }
    const json_t *cell = json_array_get(json_object_get(move, "cells"), 0);
    PROMISE(reference_move_wins(sum->boards, sum->count, player,
                                (int)result_number(move, "board") - 1,
                                (int)json_integer_value(json_array_get(cell, 0)) - 1,
                                (int)json_integer_value(json_array_get(cell, 1)) - 1),
            "the winning move is illegal, or loses");
}

static struct tree *parse_game(const json_t *answer, const char *key)
{
    const char *text = result_string(answer, key);
    struct tree *tree = tree_parse(&text);
    PROMISE(tree && !*text, "the %s is not in the usual notation", key);
    return tree;
}

static void check_value(const struct sum *sum, const json_t *answer)
{
    struct tree *value = parse_game(answer, "value");
    PROMISE(reference_equals(sum->boards, sum->count, value), "the value is wrong");
    PROMISE(tree_is_canonical(value), "the value is not canonical");
    tree_free(value);
    tree_free(parse_game(answer, "temperature"));
}

static void check_json(const json_t *cases, const struct positions *positions, bool with_value)
{
    PROMISE(json_array_size(cases) == positions->count, "a case is missing");
    for (size_t i = 0; i < positions->count; i++) {
        const struct sum *sum = &positions->sums[i];
        const json_t *answer = json_array_get(cases, i);
        const char *winner = reference_winner(sum->boards, sum->count);
        PROMISE(strcmp(result_string(answer, "winner"), winner) == 0, "the winner is %s", winner);
        check_move(sum, 0, json_object_get(answer, "alice"));
        check_move(sum, 1, json_object_get(answer, "bob"));
        if (with_value)
            check_value(sum, answer);
    }
}

bool oracle_check(struct job *job, const struct buffer *file)
{
    SCOPED_BUFFER(clean);
    layout_clean(&clean, file);
    struct positions positions;
    bool valid = positions_read(&positions, &clean);
    if (valid)
        solver_check_complete(file, size_through_last(file, "dD"));
    bool read_only = valid && !is_solvable(job, &positions);
    if (read_only) {
        job->process = domineering_check;
        job_set(job, "format", "judge");
    }

    SCOPED_RESULT(result, job, file);
    if (!result_agrees(&result, valid) || read_only)
        return valid;
    if (result.format == FORMAT_JSON)
        check_json(json_object_get(result.json, "cases"), &positions, job_option(job, "value"));
    else if (result.format == FORMAT_JUDGE && !job_option(job, "value"))
        check_judge(&result, &positions);
    return true;
}
