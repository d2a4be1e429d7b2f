#include "settings/file.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "settings/syntax.h"

#include <errno.h>
#include <ini.h>
#include <string.h>

#define MAX_LINE 4096
#define MAX_QUEUES 1000
#define MAX_PROGRAMS 200

struct parser {
    FILE *stream;
    struct settings *settings;
    unsigned line;
    struct buffer section;           /* Such as "spoold" or "queue NAME"; empty before any. */
    struct queue_section *queue;     /* The queue whose section this is. */
    struct program_section *program; /* Or the solver. */
    struct buffer seen;              /* "\nENTRY\rLINE" for each named section and each key. */
    struct problem *problem;
    bool failed;
};

/* Records an entry that may come only once. Returns the line that has it already, or 0. */
static unsigned long record(struct parser *parser, const char *entry)
{
    SCOPED_BUFFER(wanted);
    buffer_format(&wanted, "\n%s\r", entry);
    const char *earlier = strstr(buffer_text(&parser->seen), buffer_text(&wanted));
    if (earlier)
        return strtoul(earlier + wanted.size, NULL, 10);
    buffer_format(&parser->seen, "%s%u", wanted.data, parser->line);
    return 0;
}

static bool add_queue(struct parser *parser, const char *name)
{
    struct settings *settings = parser->settings;
    if (settings->queue_count == MAX_QUEUES)
        return problem_set(parser->problem, "there are more than %d queues", MAX_QUEUES);
    settings->queues =
        memory_resize(settings->queues, settings->queue_count + 1, sizeof *settings->queues);
    parser->queue = &settings->queues[settings->queue_count++];
    *parser->queue = (struct queue_section){.line = parser->line};
    memcpy(parser->queue->name, name, strlen(name) + 1);
    return true;
}

static bool add_program(struct parser *parser, const char *name)
{
    struct settings *settings = parser->settings;
    if (settings->program_count == MAX_PROGRAMS)
        return problem_set(parser->problem, "there are more than %d programs", MAX_PROGRAMS);
    settings->programs =
        memory_resize(settings->programs, settings->program_count + 1, sizeof *settings->programs);
    parser->program = &settings->programs[settings->program_count++];
    *parser->program = (struct program_section){.line = parser->line};
    memcpy(parser->program->name, name, strlen(name) + 1);
    return true;
}

/* `kind` is "queue" or "solver". */
static bool begin_named(struct parser *parser, const char *kind, const char *name)
{
    if (!manifest_name_valid(name))
        return problem_set(parser->problem,
                           "the %s name '%s' does not match [a-z0-9][a-z0-9_-]* or is too long",
                           kind, name);
    buffer_format(&parser->section, "%s %s", kind, name);
    unsigned long earlier = record(parser, buffer_text(&parser->section));
    if (earlier)
        return problem_set(parser->problem, "[%s %s] is on line %lu already", kind, name, earlier);
    return strcmp(kind, "queue") == 0 ? add_queue(parser, name) : add_program(parser, name);
}

/* `header` is what follows the '['. */
static bool begin_section(struct parser *parser, const char *header)
{
    const char *end = strchr(header, ']');
    if (!end || !strchr("#;", end[1 + strspn(end + 1, SYNTAX_BLANKS)]))
        return problem_set(parser->problem, "expected [SECTION] on a line of its own");

    SCOPED_BUFFER(words);
    buffer_add(&words, header, (size_t)(end - header));
    char *rest = buffer_text(&words);
    const char *kind = strtok_r(rest, SYNTAX_BLANKS, &rest),
               *name = strtok_r(rest, SYNTAX_BLANKS, &rest);

    parser->section.size = 0;
    parser->queue = NULL;
    parser->program = NULL;
    if (kind && name && !strtok_r(rest, SYNTAX_BLANKS, &rest) &&
        (strcmp(kind, "queue") == 0 || strcmp(kind, "solver") == 0))
        return begin_named(parser, kind, name);
    for (const struct setting_row *row = setting_rows; kind && !name && row->key; row++) {
        if (strcmp(row->section, kind) == 0) {
            buffer_add_text(&parser->section, kind);
            return true;
        }
    }
    return problem_set(
        parser->problem,
        "unknown section [%.*s]; a queue's is [queue NAME], and a program's [solver NAME]",
        (int)(end - header), header);
}

static bool read_line(struct parser *parser, char *line, size_t room)
{
    size_t size = 0;
    for (int byte = 0; byte != '\n' && (byte = getc(parser->stream)) != EOF;) {
        if (byte == '\0')
            return problem_set(parser->problem, "found a NUL byte; save the file as UTF-8");
        if (size + 2 >= room)
            return problem_set(parser->problem, "the line is longer than %zu bytes", room - 3);
        line[size++] = (char)(byte == '\f' || byte == '\v' ? ' ' : byte);
    }
    line[size] = '\0';
    return !ferror(parser->stream) || problem_set(parser->problem, "%s", strerror(errno));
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
static bool prepare_line(struct parser *parser, char *line)
{
    struct problem *problem = parser->problem;
    char *start = line + (parser->line == 1 && strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    start += strspn(start, SYNTAX_BLANKS);
    const char *carriage_return = strchr(start, '\r');
    if (carriage_return && carriage_return[strspn(carriage_return, SYNTAX_BLANKS)] != '\0')
        return problem_set(problem, "found a lone CR; end the lines with LF or CRLF");
    if (strstr(line, "\xc2\x85") || strstr(line, "\u2028") || strstr(line, "\u2029"))
        return problem_set(problem,
                           "found a Unicode line separator; end the lines with LF or CRLF");
    bool has_words = parser->program && !strchr("[#;", *start); /* They have their own comments. */
    return (has_words || syntax_cut_comment(start, sets_patterns(start), problem)) &&
           syntax_check_visible(start, strcspn(start, "=:"), problem) &&
           (*start != '[' || begin_section(parser, start + 1));
}

/* inih reports neither line numbers nor empty sections, and it cuts long lines and section names
 * in silence. So these are noted here, as each line goes to it. */
static char *next_line(char *line, int room, void *context)
{
    struct parser *parser = context;
    if (parser->failed || feof(parser->stream))
        return NULL;
    parser->line++;
    parser->failed = !read_line(parser, line, (size_t)room) || !prepare_line(parser, line);
    return parser->failed ? NULL : line;
}

static bool set_key(struct parser *parser, const char *key, const char *value)
{
    struct queue_section *queue = parser->queue;
    const char *section = buffer_text(&parser->section);
    if (!section[0])
        return problem_set(parser->problem, "'%s' is in no section; put [spoold] above it", key);
    SCOPED_BUFFER(entry);
    buffer_format(&entry, "[%s] %s", section, key);
    if (record(parser, buffer_text(&entry)))
        return problem_set(parser->problem, "'%s' is set twice", key);

    if (!syntax_check_ends(value, parser->problem))
        return problem_prefix(parser->problem, "%s", key);
    if (parser->program)
        return programs_set(&parser->program->program, key, value, parser->problem);
    if (!queue)
        return settings_set(parser->settings, section, key, value, parser->problem);
    queue->keys = memory_resize(queue->keys, queue->key_count + 1, sizeof *queue->keys);
    queue->keys[queue->key_count++] =
        (struct queue_key){memory_string(key), memory_string(value), parser->line};
    return true;
}

static int on_key(void *context, const char *section, const char *key, const char *value)
{
    (void)section;
    struct parser *parser = context;
    parser->failed = !set_key(parser, key, value);
    return !parser->failed;
}

/* Leaves the line at fault. */
static bool check_programs(struct parser *parser)
{
    const struct settings *settings = parser->settings;
    for (size_t i = 0; i < settings->program_count; i++) {
        parser->line = settings->programs[i].line;
        if (settings->programs[i].program.command.size == 0)
            return problem_set(parser->problem, "the solver needs a line 'command = PROGRAM'");
    }
    return true;
}

struct settings *settings_read_stream(FILE *stream, const char *path, struct problem *problem)
{
    /* Debian's inih is set up through variables. */
    ini_allow_multiline = false;
    ini_allow_inline_comments = false;
    ini_max_line = MAX_LINE;
    ini_stop_on_first_error = true;

    struct parser parser = {.stream = stream, .settings = settings_default(), .problem = problem};
    parser.settings->file = memory_string(path);
    bool parsed = ini_parse_stream(next_line, &parser, on_key, &parser) == 0;
    buffer_free(&parser.section);
    buffer_free(&parser.seen);
    parser.failed = parser.failed || (parsed && !check_programs(&parser));
    if (parsed && !parser.failed)
        return parser.settings;

    if (!parser.failed)
        problem_set(problem, "expected KEY = VALUE, a [section] or a comment");
    problem_prefix(problem, "%s:%u", path, parser.line);
    settings_free(parser.settings);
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
