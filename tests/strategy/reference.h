/* A plain second implementation of strategy, which shares nothing with the solver: it parses each
 * program to a tree, and walks the tree for every move of every round of every match.
 *
 * It recurses along a condition and sets no limits, so keep its jobs small. It aborts when memory
 * runs out.
 */
#ifndef STRATEGY_REFERENCE_H
#define STRATEGY_REFERENCE_H

#include <stdbool.h>
#include <stddef.h>

struct reference_rules {
    int rounds, reward, punishment, temptation, sucker;
};

#define REFERENCE_CONTEST_RULES ((struct reference_rules){10, 1, -1, 2, -2})

struct reference_field;

/* NULL unless the text is a job. It knows ASCII only: no byte-order mark, no no-break space. */
struct reference_field *reference_parse(const char *text, size_t size);
void reference_free(struct reference_field *field);

/* Programs are counted from 0. */
size_t reference_count(const struct reference_field *field);
long long reference_match(const struct reference_field *field, struct reference_rules rules,
                          size_t me, size_t you);
long long reference_total(const struct reference_field *field, struct reference_rules rules,
                          size_t me);

/* Writes two letters for each round, 'T' or 'C': my move, and yours. */
void reference_moves(const struct reference_field *field, size_t me, size_t you, size_t rounds,
                     char *moves);

/* The result in the judge's format. The caller frees it. */
char *reference_judge(const struct reference_field *field, struct reference_rules rules);

/* Whether two programs answer every run of an opponent's moves in the same way. */
bool reference_alike(const struct reference_field *field, size_t one, size_t other);

struct reference_branch {
    size_t letter; /* Where its keyword starts in the text, not counting blanks and line ends. */
    bool is_else;
    bool impossible; /* No memory at all leads there. */
};

/* Lists the branches of a program that no opponent can make it take, leaving out those inside
 * another, and returns how many. There are fewer than the program has letters. */
size_t reference_dead_branches(const struct reference_field *field, size_t program,
                               struct reference_branch *dead);

#endif
