#include "jobs.h"

static const char *either(struct random *random, const char *one, const char *other)
{
    return random_below(random, 2) ? one : other;
}

static void add_test(struct buffer *text, struct random *random)
{
    buffer_add_text(text, either(random, "MY ", "YOUR "));
    buffer_add_text(text, either(random, "LAST1 ", "LAST2 "));
    buffer_add_text(text, either(random, "= ", "# "));
    buffer_add_text(text, random_below(random, 5) ? either(random, "TRADE", "CHEAT") : "NULL");
}

static void add_statement(struct buffer *text, struct random *random, unsigned depth)
{
    if (depth == 0 || random_below(random, 8) == 0) {
        buffer_add_text(text, either(random, "TRADE", "CHEAT"));
        return;
    }
    buffer_add_text(text, "IF ");
    add_test(text, random);
    while (random_below(random, 2)) {
        buffer_add_text(text, either(random, " AND ", " OR "));
        add_test(text, random);
    }
    buffer_add_text(text, " THEN ");
    add_statement(text, random, depth - 1);
    buffer_add_text(text, " ELSE ");
    add_statement(text, random, depth - 1);
}

char *job_random(struct random *random, unsigned programs, unsigned depth)
{
    struct buffer text = {0};
    for (unsigned i = 0; i < programs; i++) {
        add_statement(&text, random, depth);
        buffer_add_text(&text, ".\n");
    }
    buffer_add_text(&text, "#\n");
    return buffer_text(&text);
}

char *job_repeat(const char *head, const char *body, size_t times, const char *tail)
{
    struct buffer text = {0};
    buffer_add_text(&text, head);
    for (size_t i = 0; i < times; i++)
        buffer_add_text(&text, body);
    buffer_add_text(&text, tail);
    return buffer_text(&text);
}
