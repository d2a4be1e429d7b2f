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

static uint32_t height_of(const struct world *world, uint32_t place)
{
    uint32_t height = 0;
    for (uint32_t block = world_bottom(world, place); block != NO_BLOCK; height++)
        block = world_above(world, block);
    return height;
}

static struct skyline survey(const struct world *world)
{
    uint32_t width = (uint32_t)snprintf(NULL, 0, " %" PRIu32, world_size(world) - 1);
    struct skyline skyline = {.width = width,
                              .shows_gaps = world_size(world) * width <= SCREEN_COLUMNS};
    for (uint32_t place = 0; place < world_size(world); place++) {
        uint32_t height = height_of(world, place);
        skyline.towers += height > 0;
        if (height > skyline.tallest)
            skyline.tallest = height;
    }
    return skyline;
}

static bool is_drawn(const struct world *world, struct skyline skyline, uint32_t place)
{
    return skyline.shows_gaps || world_bottom(world, place) != NO_BLOCK;
}

/* Draws the blocks at one level of every tower, with no blanks after the last. */
static void draw_level(struct printer *printer, const struct world *world, struct skyline skyline,
                       uint32_t level)
{
    int gap = 0;
    for (uint32_t place = 0; place < world_size(world); place++) {
        if (!is_drawn(world, skyline, place))
            continue;
        uint32_t block = world_bottom(world, place);
        for (uint32_t step = 0; step < level && block != NO_BLOCK; step++)
            block = world_above(world, block);
        gap += (int)skyline.width;
        if (block != NO_BLOCK) {
            printer_signed(printer, block, gap);
            gap = 0;
        }
    }
    printer_char(printer, '\n');
}

static void draw_towers(struct printer *printer, const struct world *world, struct skyline skyline)
{
    for (uint32_t level = skyline.tallest; level-- > 0;)
        draw_level(printer, world, skyline, level);
    uint32_t places = skyline.shows_gaps ? world_size(world) : skyline.towers;
    for (uint32_t column = 0; column < places * skyline.width; column++)
        printer_char(printer, '-');
    printer_char(printer, '\n');
    for (uint32_t place = 0; place < world_size(world); place++)
        if (is_drawn(world, skyline, place))
            printer_signed(printer, place, (int)skyline.width);
    printer_char(printer, '\n');
}

static void list_tower(struct printer *printer, const struct world *world, uint32_t place)
{
    printer_format(printer, "  %" PRIu32 ":", place);
    uint32_t block = place;
    for (int listed = 0; block != NO_BLOCK && listed < EXPLAIN_LIST_MAX; listed++) {
        printer_char(printer, ' ');
        printer_number(printer, block);
        block = world_above(world, block);
    }
    printer_char(printer, '\n');
    printer_end_list(printer, "    ", height_of(world, place));
}

static void list_towers(struct printer *printer, const struct world *world, struct skyline skyline)
{
    printer_text(printer, "Too large to draw. The towers by place, bottom first:\n");
    for (uint32_t place = 0, listed = 0; place < world_size(world) && listed < EXPLAIN_LIST_MAX;
         place++) {
        if (world_bottom(world, place) != NO_BLOCK) {
            list_tower(printer, world, place);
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

void blocks_explain(struct printer *printer, const struct world *world,
                    const struct ignored *ignored)
{
    struct skyline skyline = survey(world);
    printer_format(printer, "Blocks: %" PRIu32 ", towers: %" PRIu32 ", tallest: %" PRIu32 "\n\n",
                   world_size(world), skyline.towers, skyline.tallest);
    if (skyline.towers * skyline.width <= SCREEN_COLUMNS && skyline.tallest <= SCREEN_ROWS)
        draw_towers(printer, world, skyline);
    else
        list_towers(printer, world, skyline);
    printer_char(printer, '\n');
    list_ignored(printer, ignored);
}
