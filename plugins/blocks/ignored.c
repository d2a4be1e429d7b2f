#include "blocks/ignored.h"

void ignored_start(struct ignored *ignored, const char *text)
{
    ignored->commands = ignored->total = ignored->listed = 0;
    ignored->position = position_start(text);
}

void ignored_collect(struct ignored *ignored, const struct command *commands, size_t count)
{
    ignored->commands += count;
    for (const struct command *command = commands; command < commands + count; command++) {
        ignored->total += command->ignored;
        if (ignored->listed < EXPLAIN_LIST_MAX && command->ignored) {
            position_advance(&ignored->position, command->source);
            ignored->list[ignored->listed++] =
                (struct ignored_command){*command, ignored->position.line};
        }
    }
}

void ignored_count(struct ignored *ignored, struct tally tally)
{
    ignored->commands += tally.commands;
    ignored->total += tally.ignored;
}
