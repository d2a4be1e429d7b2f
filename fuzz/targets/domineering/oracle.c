/* Holds domineering's winners, moves and values to a minimax, and every byte of every format to a
 * second writing of it. A position may rightly take for ever, so a file with a large one is only
 * read. */
#include "solver/oracle.h"

#include "base/memory.h"
#include "domineering/reader.h"
#include "harness/pace.h"
#include "harness/promise.h"
#include "solver/layout.h"
#include "targets/domineering/errors.h"
#include "targets/domineering/facts.h"
#include "targets/domineering/positions.h"

enum { USUAL_CELLS = 14, VALUED_CELLS = 22, MOST_CELLS = 28, MOST_COST = 512 };

/* A move in the value of a larger board can take so long under a sanitizer as to pass for a hang.
 */
enum { VALUED_BOARD = 18 };

/* Beyond the usual, for a file that is only read: each byte may be a cell. */
enum { WORK_PER_BYTE = 80 };

static bool is_solvable(const struct job *job, const struct positions *positions)
{
    size_t cost = positions->count / 4;
    for (size_t i = 0; i < positions->count; i++) {
        const struct sum *sum = &positions->sums[i];
        if (i == KEPT_POSITIONS || sum->count > KEPT_BOARDS ||
            sum->free_cells > (job_option(job, "value") ? VALUED_CELLS : MOST_CELLS) ||
            (job_option(job, "value") && sum->largest > VALUED_BOARD))
            return false;
        if (sum->free_cells > USUAL_CELLS)
            cost += (size_t)1 << (sum->free_cells - USUAL_CELLS) / 2;
    }
    return cost <= MOST_COST && pace_allows(cost, job->input.data, job->input.size);
}

static void check_facts(const struct sum *sum, const struct facts *facts, bool with_value)
{
    for (int player = 0; player < 2; player++) {
        struct move_claimed move = facts->moves[player];
        if (facts->wins[player])
            PROMISE(reference_move_wins(sum->boards, sum->count, player, move.board, move.row,
                                        move.column),
                    "the winning move is illegal, or loses");
        else
            PROMISE(!reference_wins(sum->boards, sum->count, player), "a winner is given no move");
    }
    PROMISE(with_value || !facts->value, "nobody asked for a value");
    if (with_value) {
        facts_check_value(facts);
        PROMISE(reference_equals(sum->boards, sum->count, facts->value), "the value is wrong");
    }
}

/* Other formats must say the same as `json`. */
static void check_answer(const struct job *job, const struct result *result,
                         const struct result *json, const struct positions *positions)
{
    struct facts *cases = memory_resize(NULL, positions->count, sizeof *cases);
    for (size_t i = 0; i < positions->count; i++) {
        cases[i] = facts_read(json, i);
        check_facts(&positions->sums[i], &cases[i], job_option(job, "value"));
    }
    result_is(result, facts_write(cases, positions->count, result->format));
    for (size_t i = 0; i < positions->count; i++)
        facts_free(&cases[i]);
    free(cases);
}

bool oracle_check(struct job *job, const struct buffer *file)
{
    SCOPED_BUFFER(clean);
    layout_clean(&clean, file);
    static struct positions positions; /* Too large for the stack. */
    bool valid = positions_read(&positions, &clean);
    if (valid)
        solver_check_complete(file, size_through_last(file, "dD"));
    bool read_only = valid && !is_solvable(job, &positions);
    if (read_only) {
        job->process = domineering_check;
        job_set(job, "format", "judge");
    }

    SCOPED_RESULT(result, job, file);
    if (!result_agrees(&result, valid))
        errors_check(&result, file);
    if (!valid || read_only) {
        result_check_work(&result, file, WORK_PER_BYTE * file->size);
    } else if (result.format == FORMAT_JSON) {
        check_answer(job, &result, &result, &positions);
    } else {
        job_set(job, "format", "json");
        job->words.size = 0;
        SCOPED_RESULT(json, job, file);
        result_agrees(&json, true);
        check_answer(job, &result, &json, &positions);
    }
    return valid;
}
