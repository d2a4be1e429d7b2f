/* Compiles programs to tables as it reads them. It builds no tree and allocates nothing. */
#ifndef STRATEGY_READER_H
#define STRATEGY_READER_H

#include "lexer.h"
#include "vector/path.h"

enum { NESTING_MAX = 1000 };

/* The THEN or the ELSE of an IF, with two sets of histories. */
struct branch {
    const char *at; /* Its keyword. */
    bool is_else;
    uint32_t offered; /* Those in which the IF is asked, */
    uint32_t taken;   /* and those of them that go this way. */
};

struct reader {
    struct lexer lexer;
    enum path path;

    /* Optional: is shown each branch, in the order of the text. */
    void (*watch)(void *context, const struct branch *branch);
    void *context;
};

/* Each returns false once it has reported an error. The second needs reader_at_end_mark(). */
bool reader_program(struct reader *reader, uint32_t *table);
bool reader_end_mark(struct reader *reader);

/* Between programs: whether the end mark comes next. */
static inline bool reader_at_end_mark(const struct reader *reader)
{
    return reader->lexer.token == TOKEN_HASH;
}

#endif
