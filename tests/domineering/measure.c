/* Usage: measure_domineering BOARD...
 *
 * Solves each board afresh for both players, and prints what that took. */
#include "domineering/jobs.h"
#include "domineering/solver.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct position position = job_position(argv[i]);
        struct solver solver;
        struct solution solution;
        clock_t start = clock();
        solver_open(&solver, (size_t)1 << 30);
        enum halt halt = solver_solve(&solver, &position, (struct request){0}, &solution);
        printf("%s: %" PRIu64 " nodes, %" PRIu64 " expanded, %zu MiB, %.3f s of CPU%s\n", argv[i],
               solver.searcher.nodes, solver.searcher.expanded, solver.budget.used >> 20,
               (double)(clock() - start) / CLOCKS_PER_SEC, halt == HALT_NONE ? "" : ", unsolved");
        solver_close(&solver);
    }
    return 0;
}
