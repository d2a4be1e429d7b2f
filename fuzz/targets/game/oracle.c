/* Holds game to its plain path, its winners and winning moves to a minimax, and every byte of
 * every format to a second writing of it. */
#include "solver/oracle.h"

#include "base/memory.h"
#include "game/explanation.h"
#include "game/game.h"
#include "game/reference.h"
#include "harness/promise.h"
#include "solver/layout.h"
#include "solver/words.h"
#include "targets/game/errors.h"

#include <string.h>

#define MOST 1000000000000000
enum { MINIMAX_BOARDS = 6, MINIMAX_CASES = 8 };

struct heaps {
    uint64_t (*counts)[REFERENCE_TYPES];
    size_t numbers; /* How many of them have been read. */
};

static bool take_count(struct words *words, uint64_t *count)
{
    if (words_ended(words) || *words->at != '"')
        return words_number(words, MOST, count);
    const char *close = words->at + 1 + strspn(words->at + 1, "0123456789");
    struct words inside = {words->at + 1, close, ""};
    words->at = close;
    return *close == '"' && words_number(&inside, MOST, count) && words_take(words, "\"");
}

/* Spells an empty cell in quotes as a bare one. */
static void unquote_empty_cells(struct buffer *clean)
{
    char *text = clean->data;
    for (size_t i = 0; i + 2 <= clean->size; i++)
        if (text[i] == '"' && text[i + 1] == '"' && (i == 0 || strchr(" ,;\n", text[i - 1])) &&
            (i + 2 == clean->size || strchr(" ,;\n", text[i + 2])))
            text[i] = text[i + 1] = ',';
}

static bool has_empty_cell(const struct buffer *clean)
{
    bool after_number = false;
    size_t marks = 0;
    for (const char *at = clean->data; at < clean->data + clean->size; at++) {
        if (*at == ',' || *at == ';') {
            marks++;
        } else if (*at != ' ') {
            if (after_number && marks > 1 && *at != '\n')
                return true;
            after_number = *at != '\n';
            marks = 0;
        }
    }
    return false;
}

static bool read_heaps(struct heaps *heaps, const struct buffer *clean)
{
    heaps->counts = memory_resize(NULL, clean->size / REFERENCE_TYPES + 1, sizeof *heaps->counts);
    struct words file = words_open(clean, " ,;\n");
    uint64_t cases;
    if (has_empty_cell(clean) || !take_count(&file, &cases))
        return false;
    while (!words_ended(&file)) {
        struct words line = file;
        const char *line_end = memchr(file.at, '\n', (size_t)(file.end - file.at));
        line.end = file.at = line_end ? line_end : file.end;
        for (size_t *n = &heaps->numbers; !words_ended(&line); ++*n)
            if (!take_count(&line, &heaps->counts[*n / REFERENCE_TYPES][*n % REFERENCE_TYPES]))
                return false;
        if (heaps->numbers % REFERENCE_TYPES != 0)
            return false;
    }
    return heaps->numbers / REFERENCE_TYPES == cases;
}

static bool keeps_to_contest(const struct buffer *file, const struct buffer *clean,
                             const struct heaps *heaps)
{
    for (size_t i = 0; i < heaps->numbers; i++)
        if (heaps->counts[i / REFERENCE_TYPES][i % REFERENCE_TYPES] > 100)
            return false;
    struct words words = words_open(clean, " ");
    return layout_is_plain(file, ",;\"") && words_lines(&words, 1, 1) &&
           words_lines(&words, heaps->numbers / REFERENCE_TYPES, REFERENCE_TYPES);
}

/* Takes away pairs of opposite boards, but leaves one of the type `spared` (or 0). True if what is
 * left is small enough for the minimax. */
static bool cancel(const uint64_t *counts, uint64_t *left, int spared)
{
    memcpy(left, counts, REFERENCE_TYPES * sizeof *left);
    if (spared)
        left[spared - 1]--;
    uint64_t boards = spared != 0;
    for (int type = 1; type <= REFERENCE_TYPES; type++) {
        uint64_t *own = &left[type - 1], *opposite = &left[reference_game_opposite(type) - 1];
        uint64_t pairs = own == opposite ? *own / 2 : *own < *opposite ? *own : *opposite;
        *own -= pairs;
        *opposite -= pairs;
        boards += *own;
    }
    if (spared)
        left[spared - 1]++;
    return boards <= MINIMAX_BOARDS;
}

static void check_winner(const uint64_t *counts, bool alice_wins)
{
    uint64_t left[REFERENCE_TYPES];
    PROMISE(!cancel(counts, left, 0) || reference_game_alice_wins(left) == alice_wins,
            "wrong answer: %s loses", alice_wins ? "Alice" : "Bob");
}

static void check_move(const uint64_t *counts, const json_t *move)
{
    int64_t type = result_number(move, "type");
    PROMISE(type >= 1 && type <= REFERENCE_TYPES && counts[type - 1] > 0,
            "the winning move is on a board that the heap lacks");
    uint64_t left[REFERENCE_TYPES];
    PROMISE(!cancel(counts, left, (int)type) ||
                reference_game_move_wins(left, (int)type, (int)result_number(move, "row"),
                                         (int)result_number(move, "column")),
            "the winning move loses");
}

static void check_json(const json_t *cases, const struct heaps *heaps)
{
    PROMISE(json_array_size(cases) == heaps->numbers / REFERENCE_TYPES, "a case is missing");
    for (size_t i = 0; i < json_array_size(cases) && i < MINIMAX_CASES; i++) {
        const json_t *answer = json_array_get(cases, i);
        bool alice_wins = strcmp(result_string(answer, "winner"), "Alice") == 0;
        check_winner(heaps->counts[i], alice_wins);
        if (alice_wins)
            check_move(heaps->counts[i], json_object_get(answer, "move"));
    }
}

static char *expected(enum format format, const struct heaps *heaps)
{
    size_t cases = heaps->numbers / REFERENCE_TYPES;
    if (format == FORMAT_JUDGE)
        return reference_game_judge(*heaps->counts, cases);
    return format == FORMAT_JSON ? reference_game_json(*heaps->counts, cases)
                                 : reference_game_explain(*heaps->counts, cases);
}

static enum spoold_status solve_plainly(const struct spoold_input *input,
                                        struct spoold_output *output)
{
    return game_solve(input, output, PATH_PLAIN);
}

bool oracle_check(struct job *job, const struct buffer *file)
{
    SCOPED_RESULT(result, job, file);
    solver_compare(job, file, &result, solve_plainly);

    SCOPED_BUFFER(clean);
    layout_clean(&clean, file);
    unquote_empty_cells(&clean);
    struct heaps heaps = {0};
    bool valid = read_heaps(&heaps, &clean);
    bool solved = result_agrees(
        &result, valid && (!job_option(job, "strict") || keeps_to_contest(file, &clean, &heaps)));
    if (valid && file->data[file->size - 1] == '\n')
        solver_check_complete(file, size_through_last(file, "0123456789") + 1);
    result_check_work(&result, file, 0);
    if (solved && result.format == FORMAT_JSON)
        check_json(json_object_get(result.json, "cases"), &heaps);
    if (solved)
        result_is(&result, expected(result.format, &heaps));
    else
        errors_check(&result, file, job_option(job, "strict"));
    free(heaps.counts);
    return valid;
}
