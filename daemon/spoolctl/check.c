/* spoolctl check: solves one input, and grades answers to it. */
#include "base/escape.h"
#include "base/io.h"
#include "base/log.h"
#include "grade/grade.h"
#include "scanner/csv.h"
#include "spoolctl/commands.h"
#include "spoolctl/run.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMAND "spoolctl check"
#define PIECE ((size_t)64 << 10)

/* A program that prints for ever must not fill the memory, so a longer answer is read in part. */
#define ANSWER_MAX(result_size) (8 * (result_size) + ((size_t)16 << 20))

struct row {
    const char *path, *verdict;
    struct grade grade;
};

/* Stops once it has more than `max` bytes. Returns 0 or a negative errno. */
static int read_answer(struct buffer *text, const char *path, size_t max)
{
    SCOPED_FD fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    ssize_t count = fd;
    while (count >= 0 && text->size <= max &&
           (count = read(fd, buffer_room(text, PIECE), PIECE)) > 0)
        text->size += (size_t)count;
    return count < 0 ? -errno : 0;
}

static struct grade_text text_of(struct buffer *buffer)
{
    const char *at = buffer_text(buffer);
    return (struct grade_text){at, at + buffer->size};
}

static void print_cell(struct buffer *text, char after)
{
    SCOPED_BUFFER(cell);
    printf("%s%c", csv_cell(buffer_room(&cell, CSV_CELL_SIZE(text->size)), buffer_text(text)),
           after);
}

static void describe(struct buffer *to, struct grade_text line, struct grade_text other,
                     const char *quote)
{
    buffer_add_text(to, line.at ? quote : "the end of the file");
    if (line.at) {
        grade_excerpt(to, line, other);
        buffer_add_text(to, quote);
    }
}

static void print_row(const struct row *row, bool csv)
{
    SCOPED_BUFFER(name);
    SCOPED_BUFFER(expected);
    SCOPED_BUFFER(got);
    const struct grade *grade = &row->grade;
    char line[sizeof "18446744073709551615"] = "";
    escape_text(&name, row->path);
    if (grade->line > 0) {
        snprintf(line, sizeof line, "%" PRIu64, grade->line);
        describe(&expected, grade->expected, grade->got, csv ? "" : "'");
        describe(&got, grade->got, grade->expected, csv ? "" : "'");
    }
    if (csv) {
        print_cell(&name, ',');
        printf("%s,%s,", row->verdict, line);
        print_cell(&expected, ',');
        print_cell(&got, '\n');
    } else if (grade->line > 0) {
        printf("%s: %s: line %s: expected %s, got %s\n", buffer_text(&name), row->verdict, line,
               buffer_text(&expected), buffer_text(&got));
    } else {
        printf("%s: %s\n", buffer_text(&name), row->verdict);
    }
}

/* True if it is right. */
static bool check_answer(struct buffer *result, const char *path, bool csv)
{
    static const char *const verdicts[] = {
        [GRADE_RIGHT] = "right", [GRADE_LAYOUT] = "layout", [GRADE_WRONG] = "wrong"};
    SCOPED_BUFFER(answer);
    int error = read_answer(&answer, path, ANSWER_MAX(result->size));
    if (error) {
        log_error("cannot read %s: %s", path, strerror(-error));
        print_row(&(struct row){.path = path, .verdict = "unreadable"}, csv);
        return false;
    }
    bool whole = answer.size <= ANSWER_MAX(result->size);
    grade_decode(&answer);
    struct grade grade = grade_answer(text_of(result), text_of(&answer));
    print_row(&(struct row){path, verdicts[whole ? grade.verdict : GRADE_WRONG], grade}, csv);
    return grade.verdict == GRADE_RIGHT;
}

static int check_all(const struct outcome *outcome, char **paths, size_t count, bool csv)
{
    SCOPED_BUFFER(result);
    buffer_add(&result, outcome->result, outcome->size);
    grade_decode(&result);
    if (csv)
        puts("answer,verdict,line,expected,got");
    bool all_right = true;
    for (size_t i = 0; i < count; i++)
        all_right &= check_answer(&result, paths[i], csv);
    return all_right ? EXIT_OK : EXIT_JOB_FAILED;
}

int command_check(int argc, char **argv)
{
    struct run_request request = {0};
    bool csv = false;
    const struct cli_flag flags[] = {
        RUN_SOLVER_FLAG(&request),
        RUNNER_CONFIG_FLAG(&request.config),
        RUNNER_PLUGINS_FLAG(&request.plugins),
        RUN_OPTION_FLAG(&request),
        {.name = "csv", .help = "print a row for each answer, for a spreadsheet", .given = &csv},
        {0},
    };
    const struct cli_command command = {
        COMMAND,
        "[--solver NAME] [--config FILE] [--plugins DIR] [-o KEY=VALUE]... [--csv] INPUT ANSWER...",
        "Solves INPUT, and grades each ANSWER: right, layout (only blanks differ) or wrong.", flags,
        SIZE_MAX};
    struct cli_list files = cli_parse(&command, argc, argv);
    if (files.count < 2)
        cli_misuse(COMMAND, "%s is missing", files.count == 0 ? "the input" : "an answer");
    if (strcmp(files.items[0], "-") != 0)
        request.path = files.items[0];

    /* Status 1 is for answers. An input that has no result is not their fault. */
    struct outcome outcome;
    int status = run_job(&request, &outcome) == EXIT_OK
                     ? check_all(&outcome, files.items + 1, files.count - 1, csv)
                     : EXIT_TROUBLE;
    outcome_free(&outcome);
    free(request.assignments.items);
    return status;
}
