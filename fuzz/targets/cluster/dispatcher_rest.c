/* The real dispatcher, with a look at what it keeps to itself. */
#include "cluster/dispatcher.c" /* NOLINT(bugprone-suspicious-include) */
#include "rest.h"

bool dispatcher_is_at_rest(const struct dispatcher *dispatcher)
{
    list_each (link, &dispatcher->solvers)
        if (CONTAINER_OF(link, struct remote_solver, link)->load != 0)
            return false;
    return list_empty(&dispatcher->jobs) && dispatcher->by_id.count == 0 && dispatcher->load == 0 &&
           dispatcher->downloading == 0;
}
