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

/* A radix sort by table, which keeps programs that are alike in their order. Both arrays have room
 * for an index a program. Returns the one that holds the result. */
static const uint32_t *sort_programs(const struct field *field, uint32_t *order, uint32_t *spare)
{
    enum { DIGIT_BITS = 7, DIGITS = 1 << DIGIT_BITS };
    for (uint32_t i = 0; i < field->count; i++)
        order[i] = i;
    for (unsigned shift = 0; shift < HISTORY_COUNT; shift += DIGIT_BITS) {
        uint32_t starts[DIGITS + 1] = {0}, *sorted = spare;
        for (uint32_t i = 0; i < field->count; i++)
            starts[(field->programs[i].table >> shift) % DIGITS + 1]++;
        for (unsigned digit = 0; digit < DIGITS; digit++)
            starts[digit + 1] += starts[digit];
        for (uint32_t i = 0; i < field->count; i++)
            sorted[starts[(field->programs[order[i]].table >> shift) % DIGITS]++] = order[i];
        spare = order;
        order = sorted;
    }
    return order;
}

static void group_programs(struct field *field, const uint32_t *order)
{
    struct program *previous = NULL;
    for (uint32_t i = 0; i < field->count; i++) {
        uint32_t index = order[i];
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

    uint32_t *indexes = malloc(2 * sizeof *indexes * field->count);
    field->behaviours = malloc(field->count * sizeof *field->behaviours);
    if (indexes && field->behaviours)
        group_programs(field, sort_programs(field, indexes, indexes + field->count));
    else
        status = SPOOLD_NO_MEMORY;
    free(indexes);
    return status;
}

void field_free(struct field *field)
{
    free(field->behaviours);
    free(field->programs);
}
