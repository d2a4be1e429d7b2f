/* The real machine, with a look at what it keeps to itself. */
#include "cluster/machine.c" /* NOLINT(bugprone-suspicious-include) */
#include "rest.h"

bool machine_is_at_rest(const struct machine *machine)
{
    return list_empty(&machine->jobs) && machine->by_id.count == 0 && machine->load == 0 &&
           machine->large_results == 0;
}
