#include "catalog/router.h"

#include <ctype.h>
#include <string.h>

static bool starts_blank(const struct payload *input)
{
    for (size_t i = 0; i < payload_probe_size(input); i++)
        if (!isspace((unsigned char)input->data[i]))
            return false;
    return true;
}

/* No solver can say what is wrong with a file that none recognises, so name the usual causes. */
static const char *likely_cause(const struct payload *input)
{
    const char *data = input->data;
    if (input->size == 0)
        return ": the file is empty";
    if (starts_blank(input))
        return input->size <= SPOOLD_PROBE_SIZE
                   ? ": the file is empty but for blanks"
                   : ": only the start of a file is looked at, and here that is all blank";
    if (input->held >= 4 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0 ||
                             (data[0] && !data[1] && data[2] && !data[3]) ||
                             (!data[0] && data[1] && !data[2] && data[3])))
        return ": the file looks like UTF-16, so save it as UTF-8";
    return "";
}

void route_add(struct route *route, const struct queue_config *queue, const struct outcome *outcome)
{
    if (outcome->verdict == VERDICT_POSTPONED) {
        route->postponed = outcome;
    } else if (outcome->diagnostic) {
        buffer_format(&route->failures, " (the probe of %s failed: %s)", queue->name,
                      outcome->diagnostic->message);
    } else if (outcome->score > 0 && outcome->score >= route->score) {
        if (outcome->score > route->score)
            route->takers = route->names.size = 0;
        buffer_format(&route->names, "%s %s", route->takers++ > 0 ? "," : "", queue->name);
        route->best = queue;
        route->score = outcome->score;
    }
}

/* A probe that crashes or hangs says "not mine". One that the machine failed to run might have
 * won, so the input waits. */
const struct queue_config *route_decide(struct route *route, const struct queues *queues,
                                        const struct payload *input, const char *advice,
                                        struct outcome *failure)
{
    if (route->postponed) {
        *outcome_fail(failure, VERDICT_POSTPONED) = *route->postponed->diagnostic;
    } else if (route->takers > 1) {
        diagnostic_set(outcome_fail(failure, VERDICT_REFUSED),
                       "several solvers recognise the content equally; %s%s", advice,
                       buffer_text(&route->names));
    } else if (route->takers == 0) {
        for (size_t i = 0; i < queues->count; i++)
            buffer_format(&route->names, "%s %s", i > 0 ? "," : "", queues->queue[i].name);
        diagnostic_set(outcome_fail(failure, VERDICT_REFUSED),
                       "no solver recognises the content%s; %s%s%s", likely_cause(input), advice,
                       buffer_text(&route->names), buffer_text(&route->failures));
    }
    buffer_free(&route->names);
    buffer_free(&route->failures);
    return route->takers == 1 && !route->postponed ? route->best : NULL;
}
