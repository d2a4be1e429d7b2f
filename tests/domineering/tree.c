#include "domineering/tree.h"

#include "base/memory.h"

#include <stdlib.h>

#define STEPS_PER_MOVE 256
#define STEPS (8 * STEPS_PER_MOVE + 1)

static void add_option(struct tree *tree, int side, struct tree *option)
{
    option->sibling = tree->options[side];
    tree->options[side] = option;
}

/* numerator / denominator + *nimber */
static struct tree *spell_out(long numerator, long denominator, long nimber)
{
    for (; denominator > 1 && numerator % 2 == 0; denominator /= 2)
        numerator /= 2;
    struct tree *tree = memory_zeroed(sizeof *tree);
    tree->is_number = nimber == 0;
    tree->number = (double)numerator / (double)denominator;
    for (int side = 0; side < 2; side++) {
        long step = side == 0 ? -1 : 1;
        for (long smaller = 0; smaller < nimber; smaller++)
            add_option(tree, side, spell_out(numerator, denominator, smaller));
        if (nimber == 0 && (denominator > 1 || numerator * step < 0))
            add_option(tree, side, spell_out(numerator + step, denominator, 0));
    }
    return tree;
}

static bool take(const char **text, char mark)
{
    bool found = **text == mark;
    *text += found;
    return found;
}

static long take_number(const char **text, long otherwise)
{
    char *end;
    long number = strtol(*text, &end, 10);
    bool found = end != *text;
    *text = end;
    return found ? number : otherwise;
}

static struct tree *parse(const char **text)
{
    if (!take(text, '{')) {
        const char *start = *text;
        long numerator = take_number(text, 0);
        long denominator = take(text, '/') ? take_number(text, 1) : 1;
        long nimber = take(text, '*') ? take_number(text, 1) : 0;
        return *text == start ? NULL : spell_out(numerator, denominator, nimber);
    }
    struct tree *tree = memory_zeroed(sizeof *tree), *option;
    for (int side = 0; side < 2; side++) {
        do {
            option = parse(text);
            if (option)
                add_option(tree, side, option);
        } while (option && take(text, ','));
        if (!option || !take(text, "|}"[side])) {
            tree_free(tree);
            return NULL;
        }
    }
    return tree;
}

static size_t number_nodes(struct tree *tree, size_t next)
{
    for (int side = 0; side < 2; side++)
        for (struct tree *option = tree->options[side]; option; option = option->sibling)
            next = number_nodes(option, next);
    tree->place = next;
    return next + 1;
}

struct tree *tree_parse(const char **text)
{
    struct tree *tree = parse(text);
    if (tree)
        number_nodes(tree, 0);
    return tree;
}

void tree_free(struct tree *tree)
{
    if (!tree)
        return;
    tree_free(tree->options[0]);
    tree_free(tree->options[1]);
    tree_free(tree->sibling);
    free(tree);
}

bool tree_at_most(const struct tree *a, const struct tree *b)
{
    if (a->is_number && b->is_number)
        return a->number <= b->number;
    for (const struct tree *option = a->options[0]; option; option = option->sibling)
        if (tree_at_most(b, option))
            return false;
    for (const struct tree *option = b->options[1]; option; option = option->sibling)
        if (tree_at_most(option, a))
            return false;
    return true;
}

static bool no_better(int side, const struct tree *a, const struct tree *b)
{
    return side == 0 ? tree_at_most(a, b) : tree_at_most(b, a);
}

static bool is_needed(const struct tree *tree, int side, const struct tree *option)
{
    for (const struct tree *other = tree->options[side]; other; other = other->sibling)
        if (other != option && no_better(side, option, other))
            return false;
    for (const struct tree *reply = option->options[!side]; reply; reply = reply->sibling)
        if (no_better(side, reply, tree))
            return false;
    return true;
}

bool tree_is_canonical(const struct tree *tree)
{
    for (int side = 0; side < 2; side++)
        for (const struct tree *option = tree->options[side]; option; option = option->sibling)
            if (!is_needed(tree, side, option) || !tree_is_canonical(option))
                return false;
    return true;
}

/* Each side's stop at every step of the tax. */
struct walls {
    double stop[2][STEPS];
};

/* Returns the step at which the walls meet. */
static int draw_walls(const struct tree *tree, struct walls *walls)
{
    for (int step = 0; step < STEPS; step++)
        walls->stop[0][step] = walls->stop[1][step] = tree->number;
    if (tree->is_number)
        return 0;

    struct walls *inner = memory_zeroed(sizeof *inner);
    for (int side = 0; side < 2; side++) {
        double sign = side == 0 ? 1 : -1;
        for (const struct tree *option = tree->options[side]; option; option = option->sibling) {
            draw_walls(option, inner);
            for (int step = 0; step < STEPS; step++) {
                double stop = inner->stop[!side][step] - sign * step / STEPS_PER_MOVE;
                if (option == tree->options[side] || sign * stop > sign * walls->stop[side][step])
                    walls->stop[side][step] = stop;
            }
        }
    }
    free(inner);

    int met = 0;
    while (met < STEPS - 1 && walls->stop[0][met] > walls->stop[1][met])
        met++;
    for (int step = met; step < STEPS; step++)
        walls->stop[0][step] = walls->stop[1][step] = walls->stop[0][met];
    return met;
}

double tree_temperature(const struct tree *tree)
{
    if (tree->is_number) {
        long denominator = 1;
        while (tree->number * (double)denominator !=
               (double)(long)(tree->number * (double)denominator))
            denominator *= 2;
        return -1 / (double)denominator;
    }
    struct walls walls;
    return (double)draw_walls(tree, &walls) / STEPS_PER_MOVE;
}
