/* The programs of one job, grouped by how they behave. */
#ifndef STRATEGY_FIELD_H
#define STRATEGY_FIELD_H

#include "name.h"
#include "tournament.h"

enum { PROGRAMS_MAX = 100000, CONTEST_PROGRAMS_MAX = 10, CONTEST_LENGTH_MAX = 255 };

/* Programs are known by their index. Users count them from 1. */
struct program {
    const char *at;      /* Its name, or else its first word. */
    const char *colon;   /* After its name, or NULL. */
    uint32_t table;      /* Zero in every history that the program cannot reach. */
    uint32_t behaviour;  /* An index of the field's behaviours. */
    uint32_t next_alike; /* The next program with that behaviour, or 0. */
    bool is_first;       /* No earlier program has it. */
};

struct field {
    struct scanner text; /* At the start of the job. */
    struct program *programs;
    uint32_t count;
    bool has_names;
    struct behaviour *behaviours; /* In the order of their tables. */
    uint32_t behaviour_count;
};

/* Call field_free() whatever this returns. The field points into the input. */
enum spoold_status field_read(struct field *field, const struct spoold_input *input,
                              struct spoold_output *output);
void field_free(struct field *field);

/* Empty for a program that has none. */
struct name field_name(const struct field *field, uint32_t program);

/* A program's score, once the tournament has been played. */
static inline int64_t field_total(const struct field *field, uint32_t program)
{
    return field->behaviours[field->programs[program].behaviour].total;
}

/* Whether a program is the first of several that behave alike. */
static inline bool field_leads_group(const struct field *field, uint32_t program)
{
    return field->programs[program].is_first && field->programs[program].next_alike != 0;
}

#endif
