#include "targets/blocks/expected.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <string.h>

enum { MOST_LISTED = 1000, COLUMNS = 80, ROWS = 40 };

struct ending {
    unsigned places;
    unsigned *blocks; /* All of them, stack after stack. */
    unsigned *starts; /* Of each stack among them, and their end. */
    const struct reference_command *commands;
    size_t count, ignored;
};

static void read_stacks(struct ending *ending, char *judge)
{
    ending->blocks = memory_resize(NULL, ending->places, sizeof *ending->blocks);
    ending->starts = memory_zeroed((ending->places + 1) * sizeof *ending->starts);
    for (unsigned place = 0, next = 0; place < ending->places; ending->starts[++place] = next) {
        while (*judge++ != ':')
            continue;
        while (*judge == ' ')
            ending->blocks[next++] = (unsigned)strtoul(judge, &judge, 10);
    }
}

static unsigned height(const struct ending *ending, unsigned place)
{
    return ending->starts[place + 1] - ending->starts[place];
}

static void add_stack(struct buffer *text, const struct ending *ending, unsigned place,
                      const char *first, const char *between, unsigned most)
{
    for (unsigned level = 0; level < height(ending, place) && level < most; level++)
        buffer_format(text, "%s%u", level ? between : first,
                      ending->blocks[ending->starts[place] + level]);
}

static void end_list(struct buffer *text, const char *indent, size_t total)
{
    if (total > MOST_LISTED)
        buffer_format(text, "%s... and %zu more (%zu in all)\n", indent, total - MOST_LISTED,
                      total);
}

static void add_ignored(struct buffer *text, const struct ending *ending, bool json)
{
    for (size_t i = 0, listed = 0; i < ending->count && listed < MOST_LISTED; i++) {
        const struct reference_command *command = &ending->commands[i];
        if (!command->ignored)
            continue;
        bool same = command->a == command->b;
        if (json)
            buffer_format(text, "%s\n  {\"line\": %zu, \"command\": \"", listed ? "," : "",
                          command->line);
        else
            buffer_format(text, "  line %zu: ", command->line);
        buffer_format(text, "%s %u %s %u", command->move ? "move" : "pile", command->a,
                      command->onto ? "onto" : "over", command->b);
        if (json)
            buffer_format(text, "\", \"reason\": \"same_%s\"}", same ? "block" : "stack");
        else
            buffer_format(text, ": both are %s\n", same ? "the same block" : "in the same stack");
        listed++;
    }
}

static void add_hdu(struct buffer *text, const struct ending *ending)
{
    for (unsigned place = 0; place < ending->places; place++) {
        buffer_format(text, "%2u: ", place);
        add_stack(text, ending, place, " ", " ", ending->places);
        buffer_add_text(text, "\n");
    }
}

static void add_json(struct buffer *text, const struct ending *ending)
{
    buffer_format(text, "{\"blocks\": %u, \"commands\": %zu, \"stacks\": [\n", ending->places,
                  ending->count);
    for (unsigned place = 0; place < ending->places; place++) {
        buffer_add_text(text, "  [");
        add_stack(text, ending, place, "", ", ", ending->places);
        buffer_add_text(text, place + 1 < ending->places ? "],\n" : "]\n");
    }
    buffer_format(text, "], \"ignored_total\": %zu, \"ignored\": [", ending->ignored);
    add_ignored(text, ending, true);
    buffer_format(text, "%s]}\n", ending->ignored ? "\n" : "");
}

/* Row 0 has the places' numbers, row 1 is the table, and the blocks stand on that. */
static void draw(struct buffer *text, const struct ending *ending, unsigned tallest, unsigned width)
{
    for (unsigned row = tallest + 2; row-- > 0;) {
        for (unsigned place = 0; place < ending->places; place++) {
            if (height(ending, place) == 0 && ending->places * width > COLUMNS)
                continue;
            if (row == 0)
                buffer_format(text, "%*u", (int)width, place);
            else if (row == 1)
                buffer_add(text, "--------", width);
            else if (row - 2 < height(ending, place))
                buffer_format(text, "%*u", (int)width,
                              ending->blocks[ending->starts[place] + row - 2]);
            else
                buffer_add(text, "        ", width);
        }
        while (text->data[text->size - 1] == ' ')
            text->size--;
        buffer_add_text(text, "\n");
    }
}

static void list(struct buffer *text, const struct ending *ending)
{
    buffer_add_text(text, "Too large to draw. The towers by place, bottom first:\n");
    size_t towers = 0;
    for (unsigned place = 0; place < ending->places; place++) {
        if (height(ending, place) == 0 || ++towers > MOST_LISTED)
            continue;
        buffer_format(text, "  %u:", place);
        add_stack(text, ending, place, " ", " ", MOST_LISTED);
        buffer_add_text(text, "\n");
        end_list(text, "    ", height(ending, place));
    }
    end_list(text, "  ", towers);
}

static void add_explanation(struct buffer *text, const struct ending *ending)
{
    unsigned towers = 0, tallest = 0, width = 2;
    for (unsigned place = 0; place < ending->places; place++) {
        towers += height(ending, place) > 0;
        tallest = height(ending, place) > tallest ? height(ending, place) : tallest;
    }
    for (unsigned last = ending->places - 1; last >= 10; last /= 10)
        width++;
    buffer_format(text, "Blocks: %u, towers: %u, tallest: %u\n\n", ending->places, towers, tallest);
    if (tallest > ROWS || towers * width > COLUMNS)
        list(text, ending);
    else
        draw(text, ending, tallest, width);
    buffer_format(text, "\nCommands: %zu, ignored: %zu\n", ending->count, ending->ignored);
    add_ignored(text, ending, false);
    end_list(text, "  ", ending->ignored);
}

char *expected_blocks(const char *format, uint32_t blocks, struct reference_command *commands,
                      size_t count)
{
    if (strcmp(format, "trace") == 0)
        return reference_blocks_trace(blocks, commands, count);
    char *judge = reference_blocks(blocks, commands, count);
    if (strcmp(format, "judge") == 0)
        return judge;

    struct ending ending = {.places = blocks, .commands = commands, .count = count};
    read_stacks(&ending, judge);
    for (size_t i = 0; i < count; i++)
        ending.ignored += commands[i].ignored;
    struct buffer text = {0};
    if (strcmp(format, "hdu") == 0)
        add_hdu(&text, &ending);
    else if (strcmp(format, "json") == 0)
        add_json(&text, &ending);
    else
        add_explanation(&text, &ending);
    free(judge);
    free(ending.blocks);
    free(ending.starts);
    return buffer_text(&text);
}
