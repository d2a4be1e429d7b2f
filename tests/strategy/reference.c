#include "reference.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A move is the first letter of its word: 'T', 'C' or 'N'. */
struct memory {
    char mine[2], yours[2]; /* LAST1, LAST2 */
};

static const struct memory fresh = {{'N', 'N'}, {'N', 'N'}};

struct condition {
    bool yours, last2, equal;
    char move;
    bool joined_by_and;
    const struct condition *rest;
};

struct statement {
    char move;
    const struct condition *condition; /* NULL for a bare move. */
    const struct statement *then, *otherwise;
    size_t then_at, else_at;
};

struct reference_field {
    /* Every node takes at least two letters of the text, so these never fill. */
    struct condition *conditions;
    struct statement *statements;
    size_t *programs; /* Indexes of statements. */
    size_t condition_count, statement_count, count;
    const char *letters, *at; /* While parsing. */
};

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

static bool eat(struct reference_field *field, const char *word)
{
    bool found = strncmp(field->at, word, strlen(word)) == 0;
    if (found)
        field->at += strlen(word);
    return found;
}

/* Eats one of two words, and tells whether it was the second. */
static bool eat_either(struct reference_field *field, const char *first, const char *second,
                       bool *was_second)
{
    *was_second = eat(field, second);
    return *was_second || eat(field, first);
}

static const struct condition *parse_condition(struct reference_field *field)
{
    struct condition *node = &field->conditions[field->condition_count++];
    if (!eat_either(field, "MY", "YOUR", &node->yours) ||
        !eat_either(field, "LAST1", "LAST2", &node->last2) ||
        !eat_either(field, "#", "=", &node->equal))
        return NULL;
    node->move = *field->at;
    if (!eat(field, "TRADE") && !eat(field, "CHEAT") && !eat(field, "NULL"))
        return NULL;
    if (!eat_either(field, "OR", "AND", &node->joined_by_and))
        return node;
    node->rest = parse_condition(field);
    return node->rest ? node : NULL;
}

static const struct statement *parse_statement(struct reference_field *field)
{
    struct statement *node = &field->statements[field->statement_count++];
    node->move = *field->at;
    if (eat(field, "TRADE") || eat(field, "CHEAT"))
        return node;
    node->condition = eat(field, "IF") ? parse_condition(field) : NULL;
    node->then_at = (size_t)(field->at - field->letters);
    node->then = node->condition && eat(field, "THEN") ? parse_statement(field) : NULL;
    node->else_at = (size_t)(field->at - field->letters);
    node->otherwise = node->then && eat(field, "ELSE") ? parse_statement(field) : NULL;
    return node->otherwise ? node : NULL;
}

static bool parse_file(struct reference_field *field, const char *end)
{
    while (!eat(field, "#")) {
        field->programs[field->count++] = field->statement_count;
        if (!parse_statement(field) || !eat(field, "."))
            return false;
    }
    return field->at == end;
}

struct reference_field *reference_parse(const char *text, size_t size)
{
    char *letters = allocate(size, 1), *end = letters;
    for (size_t i = 0; i < size; i++)
        if (text[i] != ' ' && text[i] != '\t' && text[i] != '\r' && text[i] != '\n')
            *end++ = (char)toupper((unsigned char)text[i]);

    struct reference_field *field = allocate(0, sizeof *field);
    field->conditions = allocate(size / 2, sizeof *field->conditions);
    field->statements = allocate(size / 2, sizeof *field->statements);
    field->programs = allocate(size / 2, sizeof *field->programs);
    field->at = field->letters = letters;
    if (!parse_file(field, end)) {
        reference_free(field);
        field = NULL;
    }
    free(letters);
    return field;
}

void reference_free(struct reference_field *field)
{
    free(field->conditions);
    free(field->statements);
    free(field->programs);
    free(field);
}

size_t reference_count(const struct reference_field *field)
{
    return field->count;
}

static bool holds(const struct condition *node, struct memory memory)
{
    char seen = (node->yours ? memory.yours : memory.mine)[node->last2];
    bool first = (seen == node->move) == node->equal;
    if (!node->rest)
        return first;
    return node->joined_by_and ? first && holds(node->rest, memory)
                               : first || holds(node->rest, memory);
}

/* The bare move at which a program arrives. */
static const struct statement *run(const struct reference_field *field, size_t program,
                                   struct memory memory)
{
    const struct statement *node = &field->statements[field->programs[program]];
    while (node->condition)
        node = holds(node->condition, memory) ? node->then : node->otherwise;
    return node;
}

static struct memory remember(struct memory memory, char mine, char yours)
{
    return (struct memory){{mine, memory.mine[0]}, {yours, memory.yours[0]}};
}

long long reference_match(const struct reference_field *field, struct reference_rules rules,
                          size_t me, size_t you)
{
    struct memory my_memory = fresh, your_memory = fresh;
    long long score = 0;
    for (int round = 0; round < rules.rounds; round++) {
        char mine = run(field, me, my_memory)->move, yours = run(field, you, your_memory)->move;
        if (mine == 'T')
            score += yours == 'T' ? rules.reward : rules.sucker;
        else
            score += yours == 'T' ? rules.temptation : rules.punishment;
        my_memory = remember(my_memory, mine, yours);
        your_memory = remember(your_memory, yours, mine);
    }
    return score;
}

void reference_moves(const struct reference_field *field, size_t me, size_t you, size_t rounds,
                     char *moves)
{
    struct memory my_memory = fresh, your_memory = fresh;
    for (; rounds > 0; rounds--, moves += 2) {
        moves[0] = run(field, me, my_memory)->move;
        moves[1] = run(field, you, your_memory)->move;
        my_memory = remember(my_memory, moves[0], moves[1]);
        your_memory = remember(your_memory, moves[1], moves[0]);
    }
}

long long reference_total(const struct reference_field *field, struct reference_rules rules,
                          size_t me)
{
    long long total = 0;
    for (size_t you = 0; you < field->count; you++)
        if (you != me)
            total += reference_match(field, rules, me, you);
    return total;
}

char *reference_judge(const struct reference_field *field, struct reference_rules rules)
{
    enum { LINE_SIZE = sizeof "-9223372036854775808\n" };
    char *text = allocate(field->count, LINE_SIZE), *end = text;
    for (size_t me = 0; me < field->count; me++)
        end += snprintf(end, LINE_SIZE, "%3lld\n", reference_total(field, rules, me));
    return text;
}

/* Every memory that some opponent can give a program, each listed once. */
struct memories {
    struct memory list[3 * 3 * 3 * 3];
    size_t count;
};

static void explore(const struct reference_field *field, size_t program, struct memory memory,
                    struct memories *found)
{
    for (size_t i = 0; i < found->count; i++)
        if (memcmp(&found->list[i], &memory, sizeof memory) == 0)
            return;
    found->list[found->count++] = memory;
    char mine = run(field, program, memory)->move;
    explore(field, program, remember(memory, mine, 'T'), found);
    explore(field, program, remember(memory, mine, 'C'), found);
}

bool reference_alike(const struct reference_field *field, size_t one, size_t other)
{
    struct memories found = {0};
    explore(field, one, fresh, &found);
    for (size_t i = 0; i < found.count; i++)
        if (run(field, one, found.list[i])->move != run(field, other, found.list[i])->move)
            return false;
    return true;
}

static struct memories those_where(const struct memories *all, const struct condition *condition,
                                   bool holding)
{
    struct memories found = {0};
    for (size_t i = 0; i < all->count; i++)
        if (holds(condition, all->list[i]) == holding)
            found.list[found.count++] = all->list[i];
    return found;
}

/* Some memories do arrive at the node. Others would, if the program could have them. */
static size_t find_dead(const struct statement *node, const struct memories *arriving,
                        const struct memories *possible, struct reference_branch *dead)
{
    size_t count = 0;
    for (int is_else = 0; node->condition && is_else <= 1; is_else++) {
        struct memories taken = those_where(arriving, node->condition, !is_else);
        struct memories allowed = those_where(possible, node->condition, !is_else);
        if (taken.count > 0)
            count +=
                find_dead(is_else ? node->otherwise : node->then, &taken, &allowed, dead + count);
        else
            dead[count++] = (struct reference_branch){is_else ? node->else_at : node->then_at,
                                                      is_else, allowed.count == 0};
    }
    return count;
}

size_t reference_dead_branches(const struct reference_field *field, size_t program,
                               struct reference_branch *dead)
{
    struct memories reached = {0}, possible = {{fresh}, 1};
    explore(field, program, fresh, &reached);
    for (size_t i = 0; i < 1 + 4; i++) /* What can follow no round, and then one. */
        for (int moves = 0; moves < 4; moves++)
            possible.list[possible.count++] =
                remember(possible.list[i], "TC"[moves / 2], "TC"[moves % 2]);
    return find_dead(&field->statements[field->programs[program]], &reached, &possible, dead);
}
