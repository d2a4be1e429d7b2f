/* Holds blocks to its plain path, and to the reference in every byte of every format. A world too
 * large for that must still hold each block once. */
#include "solver/oracle.h"

#include "base/memory.h"
#include "blocks/blocks.h"
#include "harness/pace.h"
#include "harness/promise.h"
#include "solver/layout.h"
#include "solver/words.h"
#include "targets/blocks/errors.h"
#include "targets/blocks/expected.h"

#include <string.h>

enum { MOST_BLOCKS = 1000000, MOST_TRACED = 1 << 18 };

/* The reference looks at every block for each command, and takes longer to print one. */
enum { PRINTING_STEPS = 100, USUAL_STEPS = 1 << 15, MOST_STEPS = 1 << 23 };

/* Work beyond the usual: a world is set up, drawn, or changed into a forest. */
enum { WORK_PER_BLOCK = 200 };

struct script {
    uint64_t blocks;
    struct reference_command *commands;
    size_t count;
};

static bool read_command(struct words *words, uint64_t blocks, struct reference_command *command)
{
    uint64_t a, b;
    command->move = words_take(words, "move");
    if ((!command->move && !words_take(words, "pile")) || !words_number(words, blocks - 1, &a))
        return false;
    command->onto = words_take(words, "onto");
    if ((!command->onto && !words_take(words, "over")) || !words_number(words, blocks - 1, &b))
        return false;
    command->a = (uint32_t)a;
    command->b = (uint32_t)b;
    return true;
}

static bool read_script(struct script *script, const struct buffer *clean)
{
    struct words words = words_open(clean, " \n,;\"");
    script->commands =
        memory_resize(NULL, clean->size / sizeof "move 0 onto 0" + 1, sizeof *script->commands);
    uint64_t blocks;
    if (!words_number(&words, MOST_BLOCKS, &blocks) || blocks == 0)
        return false;
    script->blocks = blocks;
    const char *counted = clean->data;
    for (size_t line = 1; !words_take(&words, "quit"); script->count++) {
        for (; counted < words.at; counted++)
            line += *counted == '\n';
        script->commands[script->count].line = line;
        if (!read_command(&words, blocks, &script->commands[script->count]))
            return false;
    }
    return words_ended(&words);
}

static bool keeps_to_contest(const struct buffer *file, const struct buffer *clean,
                             const struct script *script)
{
    struct words words = words_open(clean, " ");
    return script->blocks <= 24 && layout_is_plain(file, "ABCDEFGHIJKLMNOPQRSTUVWXYZ,;\"") &&
           words_lines(&words, 1, 1) && words_lines(&words, script->count, 4) &&
           words_lines(&words, 1, 1);
}

/* Reads the formats judge and hdu alike. */
static void check_each_once(const struct result *result, uint64_t blocks)
{
    bool *seen = memory_zeroed(blocks);
    uint64_t count = 0, number;
    struct words lines = words_open(&result->text, " :");
    for (uint64_t place = 0; place < blocks; place++, lines.at++) {
        struct words line = lines;
        while (lines.at < lines.end && *lines.at != '\n')
            lines.at++;
        line.end = lines.at;
        PROMISE(words_number(&line, blocks, &number) && number == place, "a place is missing");
        for (; !words_ended(&line); count++) {
            PROMISE(words_number(&line, blocks - 1, &number) && !seen[number],
                    "a block appears twice, or does not exist");
            seen[number] = true;
        }
    }
    PROMISE(count == blocks && words_ended(&lines), "a block is lost, or a place is invented");
    free(seen);
}

static void check_answer(const struct job *job, const struct result *result,
                         const struct script *script)
{
    size_t steps = script->blocks * (script->count + PRINTING_STEPS);
    if (steps <= MOST_STEPS && pace_allows(steps / USUAL_STEPS, job->input.data, job->input.size))
        result_is(result, expected_blocks(result->format_name, (uint32_t)script->blocks,
                                          script->commands, script->count));
    else if (result_has_format(result, "judge") || result_has_format(result, "hdu"))
        check_each_once(result, script->blocks);
}

static enum spoold_status solve_plainly(const struct spoold_input *input,
                                        struct spoold_output *output)
{
    return blocks_solve(input, output, PATH_PLAIN);
}

bool oracle_check(struct job *job, const struct buffer *file)
{
    SCOPED_BUFFER(clean);
    layout_clean(&clean, file);
    struct script script = {0};
    bool valid = read_script(&script, &clean);
    if (valid)
        solver_check_complete(file, size_through_last(file, "tT"));
    /* A trace may print a whole stack for each command. */
    if (script.count * (script.count < script.blocks ? script.count : script.blocks) >
            MOST_TRACED &&
        strcmp(job_text(job, "format"), "trace") == 0)
        job_set(job, "format", "judge");
    /* Even a file that is wrong later on has its world set up, though not printed. */
    if (pace_allows(script.blocks / (valid ? 16 : 1024), job->input.data, job->input.size)) {
        SCOPED_RESULT(result, job, file);
        result_check_work(&result, file, WORK_PER_BLOCK * script.blocks);
        solver_compare(job, file, &result, solve_plainly);
        if (result_agrees(&result, valid && (!job_option(job, "strict") ||
                                             keeps_to_contest(file, &clean, &script))))
            check_answer(job, &result, &script);
        else
            errors_check(&result, file, job_option(job, "strict"));
    }
    free(script.commands);
    return valid;
}
