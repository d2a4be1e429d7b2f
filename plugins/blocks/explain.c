/* The format `explain`: the towers, drawn if they fit a screen, and the ignored commands. */
#include "blocks/print.h"

#include <inttypes.h>
#include <stdio.h>

#define SCREEN_COLUMNS 80
#define SCREEN_ROWS 40

struct skyline {
    uint32_t towers, tallest;
    uint32_t width;  /* Of a place in the drawing, with the space before it. */
    bool shows_gaps; /* There is room to draw the empty places too. */
};

static struct skyline survey(const struct stacks *stacks)
{
    uint32_t width = (uint32_t)snprintf(NULL, 0, " %" PRIu32, stacks->size - 1);
    struct skyline skyline = {.width = width, .shows_gaps = stacks->size * width <= SCREEN_COLUMNS};
    for (uint32_t place = 0; place < stacks->size; place++) {
        uint32_t height = stacks_at(stacks, place).height;
        skyline.towers += height > 0;
        if (height > skyline.tallest)
            skyline.tallest = height;
    }
    return skyline;
}

static bool is_drawn(const struct stacks *stacks, struct skyline skyline, uint32_t place)
{
    return skyline.shows_gaps || stacks_at(stacks, place).height > 0;
}

/* Draws the blocks at one level of every tower, with no blanks after the last. */
static void draw_level(struct printer *printer, const struct stacks *stacks, struct skyline skyline,
                       uint32_t level)
{
    int gap = 0;
    for (uint32_t place = 0; place < stacks->size; place++) {
        if (!is_drawn(stacks, skyline, place))
            continue;
        struct stack stack = stacks_at(stacks, place);
        gap += (int)skyline.width;
        if (level < stack.height) {
            printer_signed(printer, stack.blocks[level], gap);
            gap = 0;
        }
    }
    printer_char(printer, '\n');
}

static void draw_towers(struct printer *printer, const struct stacks *stacks,
                        struct skyline skyline)
{
    for (uint32_t level = skyline.tallest; level-- > 0;)
        draw_level(printer, stacks, skyline, level);
    uint32_t places = skyline.shows_gaps ? stacks->size : skyline.towers;
    for (uint32_t column = 0; column < places * skyline.width; column++)
        printer_char(printer, '-');
    printer_char(printer, '\n');
    for (uint32_t place = 0; place < stacks->size; place++)
        if (is_drawn(stacks, skyline, place))
            printer_signed(printer, place, (int)skyline.width);
    printer_char(printer, '\n');
}

static void list_tower(struct printer *printer, const struct stacks *stacks, uint32_t place)
{
    printer_format(printer, "  %" PRIu32 ":", place);
    struct stack stack = stacks_at(stacks, place);
    for (uint32_t level = 0; level < stack.height && level < EXPLAIN_LIST_MAX; level++)
        printer_labelled(printer, " ", stack.blocks[level]);
    printer_char(printer, '\n');
    printer_end_list(printer, "    ", stack.height);
}

static void list_towers(struct printer *printer, const struct stacks *stacks,
                        struct skyline skyline)
{
    printer_text(printer, "Too large to draw. The towers by place, bottom first:\n");
    for (uint32_t place = 0, listed = 0; place < stacks->size && listed < EXPLAIN_LIST_MAX;
         place++) {
        if (stacks_at(stacks, place).height > 0) {
            list_tower(printer, stacks, place);
            listed++;
        }
    }
    printer_end_list(printer, "  ", skyline.towers);
}

static void list_ignored(struct printer *printer, const struct ignored *ignored)
{
    printer_format(printer, "Commands: %zu, ignored: %zu\n", ignored->commands, ignored->total);
    for (size_t i = 0; i < ignored->listed; i++) {
        const struct command *command = &ignored->list[i].command;
        printer_format(printer, "  line %zu: ", ignored->list[i].line);
        blocks_print_command(printer, command);
        printer_format(printer, ": %s\n", blocks_why_ignored(command));
    }
    printer_end_list(printer, "  ", ignored->total);
}

void blocks_explain(struct printer *printer, const struct stacks *stacks,
                    const struct ignored *ignored)
{
    struct skyline skyline = survey(stacks);
    printer_format(printer, "Blocks: %" PRIu32 ", towers: %" PRIu32 ", tallest: %" PRIu32 "\n\n",
                   stacks->size, skyline.towers, skyline.tallest);
    if (skyline.towers * skyline.width <= SCREEN_COLUMNS && skyline.tallest <= SCREEN_ROWS)
        draw_towers(printer, stacks, skyline);
    else
        list_towers(printer, stacks, skyline);
    printer_char(printer, '\n');
    list_ignored(printer, ignored);
}
