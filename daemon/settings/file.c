#include "settings/file.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "settings/syntax.h"

#include <errno.h>
#include <ini.h>
#include <string.h>

#define MAX_LINE 4096
#define MAX_QUEUES 1000

struct reading {
    FILE *stream;
    struct settings *settings;
    unsigned line;
    const char *section;             /* From the table; NULL before any, and inside a queue's. */
    struct queue_section *queue;     /* The queue whose section this is. */
    struct program_section *program; /* Or the solver. */
    struct buffer seen;              /* "\nSECTION KEY\n" for each key so far. */
    struct problem *problem;
    bool failed;
};

static bool check_name(const char *kind, const char *name, struct problem *problem)
{
    return manifest_name_valid(name) ||
           problem_set(problem,
                       "the %s name '%s' does not match [a-z0-9][a-z0-9_-]* or is too long", kind,
                       name);
}

static bool begin_program(struct reading *reading, const char *name)
{
    struct settings *settings = reading->settings;
    if (!check_name("solver", name, reading->problem))
        return false;
    for (size_t i = 0; i < settings->program_count; i++)
        if (strcmp(settings->programs[i].name, name) == 0)
            return problem_set(reading->problem, "[solver %s] is on line %u already", name,
                               settings->programs[i].line);
    if (settings->program_count == PROGRAMS_MAX)
        return problem_set(reading->problem, "there are more than %d programs", PROGRAMS_MAX);

    settings->programs =
        memory_resize(settings->programs, settings->program_count + 1, sizeof *settings->programs);
    reading->program = &settings->programs[settings->program_count++];
    *reading->program = (struct program_section){.line = reading->line};
    memcpy(reading->program->name, name, strlen(name) + 1);
    return true;
}

/* Leaves the line at fault. */
static bool check_programs(struct reading *reading)
{
    const struct settings *settings = reading->settings;
    for (size_t i = 0; i < settings->program_count; i++) {
        reading->line = settings->programs[i].line;
        if (settings->programs[i].program.command.size == 0)
            return problem_set(reading->problem, "the solver needs a line 'command = PROGRAM'");
    }
    return true;
}

static bool begin_queue(struct reading *reading, const char *name)
{
    struct settings *settings = reading->settings;
    if (!check_name("queue", name, reading->problem))
        return false;
    for (size_t i = 0; i < settings->queue_count; i++)
        if (strcmp(settings->queues[i].name, name) == 0)
            return problem_set(reading->problem, "[queue %s] is on line %u already", name,
                               settings->queues[i].line);
    if (settings->queue_count == MAX_QUEUES)
        return problem_set(reading->problem, "there are more than %d queues", MAX_QUEUES);

    settings->queues =
        memory_resize(settings->queues, settings->queue_count + 1, sizeof *settings->queues);
    reading->queue = &settings->queues[settings->queue_count++];
    *reading->queue = (struct queue_section){.line = reading->line};
    memcpy(reading->queue->name, name, strlen(name) + 1);
    return true;
}

/* `header` is what follows the '['. */
static bool begin_section(struct reading *reading, const char *header)
{
    const char *end = strchr(header, ']');
    if (!end || !strchr("#;", end[1 + strspn(end + 1, SYNTAX_BLANKS)]))
        return problem_set(reading->problem, "expected [SECTION] on a line of its own");

    SCOPED_BUFFER(words);
    buffer_add(&words, header, (size_t)(end - header));
    char *rest = buffer_text(&words);
    const char *kind = strtok_r(rest, SYNTAX_BLANKS, &rest),
               *name = strtok_r(rest, SYNTAX_BLANKS, &rest);

    reading->section = NULL;
    reading->queue = NULL;
    reading->program = NULL;
    if (kind && name && strcmp(kind, "solver") == 0 && !strtok_r(rest, SYNTAX_BLANKS, &rest))
        return begin_program(reading, name);
    if (kind && name && strcmp(kind, "queue") == 0 && !strtok_r(rest, SYNTAX_BLANKS, &rest))
        return begin_queue(reading, name);
    for (const struct setting_row *row = setting_rows; row->key; row++)
        if (kind && !name && strcmp(row->section, kind) == 0)
            reading->section = row->section;
    return reading->section ||
           problem_set(
               reading->problem,
               "unknown section [%.*s]; a queue's is [queue NAME], and a program's [solver NAME]",
               (int)(end - header), header);
}

static bool read_line(struct reading *reading, char *line, size_t room)
{
    size_t size = 0;
    for (int byte = 0; byte != '\n' && (byte = getc(reading->stream)) != EOF;) {
        if (byte == '\0')
            return problem_set(reading->problem, "found a NUL byte; save the file as UTF-8");
        if (size + 2 >= room)
            return problem_set(reading->problem, "the line is longer than %zu bytes", room - 3);
        line[size++] = (char)(byte == '\f' || byte == '\v' ? ' ' : byte);
    }
    line[size] = '\0';
    return !ferror(reading->stream) || problem_set(reading->problem, "%s", strerror(errno));
}

static bool sets_patterns(const char *line)
{
    size_t size = strcspn(line, "=:" SYNTAX_BLANKS);
    for (const struct setting_row *row = setting_rows; row->key; row++)
        if (strlen(row->key) == size && strncmp(row->key, line, size) == 0)
            return row->kind == SETTING_PATTERNS;
    return false;
}

/* Leaves nothing on which inih could be of another mind. */
static bool prepare_line(struct reading *reading, char *line)
{
    struct problem *problem = reading->problem;
    char *start = line + (reading->line == 1 && strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    start += strspn(start, SYNTAX_BLANKS);
    const char *carriage_return = strchr(start, '\r');
    if (carriage_return && carriage_return[strspn(carriage_return, SYNTAX_BLANKS)] != '\0')
        return problem_set(problem, "found a lone CR; end the lines with LF or CRLF");
    if (strstr(line, "\xc2\x85") || strstr(line, "\u2028") || strstr(line, "\u2029"))
        return problem_set(problem,
                           "found a Unicode line separator; end the lines with LF or CRLF");
    bool has_words = reading->program && !strchr("[#;", *start); /* They have their own comments. */
    return (has_words || syntax_cut_comment(start, sets_patterns(start), problem)) &&
           syntax_check_visible(start, strcspn(start, "=:"), problem) &&
           (*start != '[' || begin_section(reading, start + 1));
}

/* inih reports neither line numbers nor empty sections, and it cuts long lines and section names
 * in silence. So these are noted here, as each line goes to it. */
static char *next_line(char *line, int room, void *context)
{
    struct reading *reading = context;
    if (reading->failed || feof(reading->stream))
        return NULL;
    reading->line++;
    reading->failed = !read_line(reading, line, (size_t)room) || !prepare_line(reading, line);
    return reading->failed ? NULL : line;
}

static bool set_key(struct reading *reading, const char *key, const char *value)
{
    struct queue_section *queue = reading->queue;
    struct program_section *program = reading->program;
    if (!queue && !program && !reading->section)
        return problem_set(reading->problem, "'%s' is in no section; put [spoold] above it", key);

    SCOPED_BUFFER(entry);
    buffer_format(&entry, "\n%s%s %s\n",
                  queue     ? "queue "
                  : program ? "solver "
                            : "",
                  queue     ? queue->name
                  : program ? program->name
                            : reading->section,
                  key);
    if (strstr(buffer_text(&reading->seen), buffer_text(&entry)))
        return problem_set(reading->problem, "'%s' is set twice", key);
    buffer_add(&reading->seen, entry.data, entry.size);

    if (!syntax_check_ends(value, reading->problem))
        return problem_prefix(reading->problem, "%s", key);
    if (program)
        return programs_set(&program->program, key, value, reading->problem);
    if (!queue)
        return settings_set(reading->settings, reading->section, key, value, reading->problem);
    queue->keys = memory_resize(queue->keys, queue->key_count + 1, sizeof *queue->keys);
    queue->keys[queue->key_count++] =
        (struct queue_key){memory_string(key), memory_string(value), reading->line};
    return true;
}

static int on_key(void *context, const char *section, const char *key, const char *value)
{
    (void)section;
    struct reading *reading = context;
    reading->failed = !set_key(reading, key, value);
    return !reading->failed;
}

struct settings *settings_read_stream(FILE *stream, const char *path, struct problem *problem)
{
    /* Debian's inih is set up through variables. */
    ini_allow_multiline = false;
    ini_allow_inline_comments = false;
    ini_max_line = MAX_LINE;
    ini_stop_on_first_error = true;

    struct reading reading = {.stream = stream, .settings = settings_default(), .problem = problem};
    reading.settings->file = memory_string(path);
    bool parsed = ini_parse_stream(next_line, &reading, on_key, &reading) == 0;
    buffer_free(&reading.seen);
    reading.failed = reading.failed || (parsed && !check_programs(&reading));
    if (parsed && !reading.failed)
        return reading.settings;

    if (!reading.failed)
        problem_set(problem, "expected KEY = VALUE, a [section] or a comment");
    problem_prefix(problem, "%s:%u", path, reading.line);
    settings_free(reading.settings);
    return NULL;
}

struct settings *settings_read(const char *path, struct problem *problem)
{
    FILE *stream = fopen(path, "re");
    if (!stream) {
        problem_set(problem, "cannot read the settings %s: %s", path, strerror(errno));
        return NULL;
    }
    struct settings *settings = settings_read_stream(stream, path, problem);
    fclose(stream);
    return settings;
}
