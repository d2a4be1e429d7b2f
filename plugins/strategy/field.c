#include "field.h"

#include "reader.h"

#include <stdlib.h>

static bool read_name(const struct field *field, const char *at, const char *colon,
                      struct name *name)
{
    struct scanner scanner = field->text;
    scanner.at = at;
    name->text[0] = '\0';
    return !colon || name_read(name, scanner, colon);
}

struct name field_name(const struct field *field, uint32_t program)
{
    struct name name; /* It has been read once, so it cannot fail. */
    read_name(field, field->programs[program].at, field->programs[program].colon, &name);
    return name;
}

/* file = { [ name ":" ] program } "#" */
static enum spoold_status read_programs(struct field *field)
{
    struct reader reader = {0};
    const struct scanner *scanner = &reader.lexer.scanner;
    size_t capacity = 0;
    bool may_have_names = name_may_occur(&field->text);
    for (lexer_open(&reader.lexer, &field->text); !reader_at_end_mark(&reader);) {
        const char *at = scanner->at, *colon = may_have_names ? name_take(&reader.lexer) : NULL;
        struct name name;
        uint32_t table;
        if (!read_name(field, at, colon, &name) || !reader_program(&reader, &table))
            return SPOOLD_ERROR;
        field->has_names |= colon != NULL;
        if (field->count == PROGRAMS_MAX)
            return spoold_error(scanner->output, (size_t)(at - scanner->start),
                                "expected at most %d programs, found one more", PROGRAMS_MAX);
        if (field->count == capacity) {
            capacity = 2 * capacity + 16;
            struct program *grown = realloc(field->programs, capacity * sizeof *grown);
            if (!grown)
                return SPOOLD_NO_MEMORY;
            field->programs = grown;
        }
        field->programs[field->count++] =
            (struct program){.at = at, .colon = colon, .table = table & histories_reached(table)};
    }
    return reader_end_mark(&reader) ? SPOOLD_OK : SPOOLD_ERROR;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* `keys` is room for one number a program. */
static void group_programs(struct field *field, uint64_t *keys)
{
    for (uint32_t i = 0; i < field->count; i++)
        keys[i] = (uint64_t)field->programs[i].table << 32 | i;
    qsort(keys, field->count, sizeof *keys, compare_keys);

    struct program *previous = NULL;
    for (uint32_t i = 0; i < field->count; i++) {
        uint32_t index = (uint32_t)keys[i];
        struct program *program = &field->programs[index];
        program->is_first = !previous || previous->table != program->table;
        if (program->is_first)
            field->behaviours[field->behaviour_count++] =
                (struct behaviour){.table = program->table};
        else
            previous->next_alike = index;
        program->behaviour = field->behaviour_count - 1;
        field->behaviours[program->behaviour].programs++;
        previous = program;
    }
}

enum spoold_status field_read(struct field *field, const struct spoold_input *input,
                              struct spoold_output *output)
{
    *field = (struct field){0};
    if (!scanner_open(&field->text, input, output))
        return SPOOLD_ERROR;
    enum spoold_status status = read_programs(field);
    if (status != SPOOLD_OK || field->count == 0)
        return status;

    uint64_t *keys = malloc(field->count * sizeof *keys);
    field->behaviours = malloc(field->count * sizeof *field->behaviours);
    if (keys && field->behaviours)
        group_programs(field, keys);
    else
        status = SPOOLD_NO_MEMORY;
    free(keys);
    return status;
}

void field_free(struct field *field)
{
    free(field->behaviours);
    free(field->programs);
}
