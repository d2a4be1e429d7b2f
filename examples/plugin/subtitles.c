/* An example solver: checks SubRip subtitles (.srt), numbers them from 1, and moves them in time.
 *
 *     file   = cue { empty line, cue }
 *     cue    = number, line end, time "-->" time [ position ], line end, { line of text }
 *     time   = hours ":" minutes ":" seconds "," milliseconds
 *
 * The text passes through byte for byte, so it keeps its encoding. Lines end in LF in the result.
 */
#include <spoold/plugin.h>

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { OPTION_SHIFT };

static const struct spoold_option options[] = {
    [OPTION_SHIFT] = {.name = "shift",
                      .help = "Milliseconds to add to every time",
                      .type = SPOOLD_INTEGER,
                      .default_value = "0",
                      .min = -24 * HOUR,
                      .max = 24 * HOUR},
    {0},
};

/* The input is not terminated, so every read is checked against `end`. */
struct span {
    const char *at, *end;
};

static bool is_empty(struct span span)
{
    return span.at == span.end;
}

static bool take(struct span *span, const char *text)
{
    size_t size = strlen(text);
    bool found = (size_t)(span->end - span->at) >= size && memcmp(span->at, text, size) == 0;
    span->at += found ? size : 0;
    return found;
}

static void skip_blanks(struct span *span)
{
    while (take(span, " ") || take(span, "\t"))
        continue;
}

static void skip_empty_lines(struct span *span)
{
    while (!is_empty(*span) && isspace((unsigned char)*span->at))
        span->at++;
}

/* Takes a line and its LF, CRLF or CR. Returns it without those, and without blanks at its end. */
static struct span take_line(struct span *file)
{
    struct span line = {file->at, file->at};
    while (!is_empty(*file) && !take(file, "\r\n") && !take(file, "\n") && !take(file, "\r"))
        if (!isblank((unsigned char)*file->at++))
            line.end = file->at;
    return line;
}

/* The functions that follow leave `at` on the fault when they fail. */

static bool take_number(struct span *line, int fewest, int most, int64_t limit, int64_t *number)
{
    const char *at = line->at;
    for (*number = 0; at < line->end && at - line->at < most && isdigit((unsigned char)*at); at++)
        *number = *number * 10 + (*at - '0');
    bool found = at - line->at >= fewest && *number < limit;
    line->at = found ? at : line->at;
    return found;
}

static bool take_time(struct span *line, int64_t *time)
{
    int64_t hours, minutes, seconds, milliseconds;
    skip_blanks(line);
    if (!take_number(line, 1, 3, 1000, &hours) || !take(line, ":") ||
        !take_number(line, 2, 2, 60, &minutes) || !take(line, ":") ||
        !take_number(line, 2, 2, 60, &seconds) || !(take(line, ",") || take(line, ".")) ||
        !take_number(line, 3, 3, 1000, &milliseconds))
        return false;
    *time = hours * HOUR + minutes * MINUTE + seconds * SECOND + milliseconds;
    return is_empty(*line) || !isdigit((unsigned char)*line->at);
}

static bool take_times(struct span *line, int64_t *start, int64_t *end)
{
    if (!take_time(line, start))
        return false;
    skip_blanks(line);
    return take(line, "-->") && take_time(line, end);
}

static bool take_cue_number(struct span *line)
{
    return take_number(line, 1, 9, INT64_MAX, &(int64_t){0}) && is_empty(*line);
}

static void print_time(struct spoold_output *output, int64_t time)
{
    spoold_printf(output, "%02" PRId64 ":%02" PRId64 ":%02" PRId64 ",%03" PRId64, time / HOUR,
                  time / MINUTE % 60, time / SECOND % 60, time % SECOND);
}

static void print_line(struct spoold_output *output, struct span line)
{
    spoold_write(output, line.at, (size_t)(line.end - line.at));
    spoold_write(output, "\n", 1);
}

/* An offset is all that the host needs to show the line, the column and a caret. */
static enum spoold_status reject(const struct spoold_input *input, struct spoold_output *output,
                                 const char *at, const char *message)
{
    return spoold_error(output, (size_t)(at - input->data), "%s", message);
}

static enum spoold_status copy_cue(const struct spoold_input *input, struct spoold_output *output,
                                   struct span *file, size_t number)
{
    struct span line = take_line(file);
    if (!take_cue_number(&line))
        return reject(input, output, line.at, "expected the number of a subtitle");

    int64_t start, end, shift = input->options[OPTION_SHIFT].number;
    line = take_line(file);
    const char *times = line.at;
    if (!take_times(&line, &start, &end))
        return reject(input, output, line.at, "expected HH:MM:SS,mmm --> HH:MM:SS,mmm");
    if (end < start)
        return reject(input, output, times, "this subtitle ends before it starts");
    if (start + shift < 0)
        return reject(input, output, times, "the shift moves this subtitle before 00:00:00");

    spoold_printf(output, "%zu\n", number);
    print_time(output, start + shift);
    spoold_printf(output, " --> ");
    print_time(output, end + shift);
    print_line(output, line);
    do {
        line = take_line(file);
        struct span copy = line;
        if (take_times(&copy, &start, &end))
            return reject(input, output, line.at, "expected an empty line between subtitles");
        print_line(output, line);
    } while (!is_empty(line));
    return SPOOLD_OK;
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    struct span file = {input->data, input->data + input->size};
    if (take(&file, "\xff\xfe") || take(&file, "\xfe\xff"))
        return spoold_error(output, SPOOLD_NOWHERE, "the file is UTF-16; save it as UTF-8");
    if (take(&file, BYTE_ORDER_MARK))
        spoold_printf(output, BYTE_ORDER_MARK); /* Players tell the encoding by it. */

    enum spoold_status status;
    size_t number = 0;
    skip_empty_lines(&file);
    do {
        status = copy_cue(input, output, &file, ++number);
        skip_empty_lines(&file);
    } while (status == SPOOLD_OK && !is_empty(file));
    return status;
}

/* A number, then an arrow on the next line. The times may be damaged: process() explains that. */
static int probe(const char *data, size_t size)
{
    struct span file = {data, data + size};
    take(&file, BYTE_ORDER_MARK);
    skip_empty_lines(&file);
    struct span line = take_line(&file);
    if (!take_cue_number(&line))
        return 0;
    for (line = take_line(&file); !is_empty(line); line.at++)
        if (take(&line, "->"))
            return SPOOLD_PROBE_MAX;
    return 0;
}

SPOOLD_PLUGIN(.name = "subtitles", .version = "1.0",
              .summary = "Checks SubRip subtitles, renumbers them and shifts them in time",
              .process = process, .probe = probe, .options = options);
