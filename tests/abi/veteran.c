/* Built against the frozen header, and uses every field, service and constant that it has. */
#include <spoold/plugin.h>

#include <inttypes.h>
#include <string.h>

static const struct spoold_option options[] = {
    {"count", "A number", SPOOLD_INTEGER, "7", -5, 9, NULL},
    {"loud", "A switch", SPOOLD_BOOLEAN, "no", 0, 0, NULL},
    {"colour", "A choice", SPOOLD_CHOICE, "green", 0, 0, "red|green|blue"},
    {"label", "A text", SPOOLD_TEXT, "none", 0, 0, NULL},
    {0},
};

static bool ends_with(const struct spoold_input *input, char mark)
{
    return input->size > 0 && input->data[input->size - 1] == mark;
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    if (ends_with(input, '!'))
        return spoold_error(output, input->size - 1, "found %s", "a bang");
    if (ends_with(input, '?'))
        return spoold_error(output, SPOOLD_NOWHERE, "found a question");
    if (ends_with(input, '$'))
        return SPOOLD_NO_MEMORY;

    for (size_t i = 0; options[i].name; i++)
        spoold_printf(output, "%" PRId64 ":%s ", input->options[i].number, input->options[i].text);
    spoold_printf(output, "%zu ", input->memory_limit);
    char *room = spoold_reserve(output, SPOOLD_RESERVE_MAX);
    if (room) {
        memset(room, '-', SPOOLD_RESERVE_MAX);
        spoold_commit(output, 2);
    }
    spoold_write(output, input->data, input->size);
    return SPOOLD_OK;
}

static int probe(const char *data, size_t size)
{
    return size > 0 && size <= SPOOLD_PROBE_SIZE && data[0] == '@' ? SPOOLD_PROBE_MAX : 0;
}

SPOOLD_PLUGIN(.name = "veteran", .version = "1.0", .summary = "Knows only the first header",
              .process = process, .probe = probe, .options = options);
