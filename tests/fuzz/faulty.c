/* A plugin whose errors point past the end of its input. */
#include <spoold/plugin.h>

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    return spoold_error(output, input->size + 1, "expected more");
}

SPOOLD_PLUGIN(.name = "faulty", .version = "1.0", .summary = "Breaks a promise",
              .process = process);
