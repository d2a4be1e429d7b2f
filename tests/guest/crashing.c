/* A plugin that reads past the end of any input which says "crash". */
#include <spoold/plugin.h>
#include <string.h>

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    if (strstr(input->data, "crash"))
        spoold_printf(output, "%c", input->data[input->size + 1]);
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "crashing", .version = "1.0", .summary = "Has a fault", .process = process);
