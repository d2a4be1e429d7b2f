#include "pool/solver.h"

#include "base/io.h"
#include "base/memory.h"

struct solver *solver_new(const char *path)
{
    struct solver *solver = memory_zeroed(sizeof *solver);
    solver->path = memory_string(path);
    solver->fd = -1;
    return solver_hold(solver);
}

struct solver *solver_hold(struct solver *solver)
{
    solver->references++;
    return solver;
}

void solver_release(struct solver *solver)
{
    if (!solver || --solver->references > 0)
        return;
    io_close(&solver->fd);
    free(solver->path);
    free(solver->program);
    free(solver->results);
    free(solver);
}
