/* A solver's code as it was at a start or a reload, and what it says of itself. It lasts for as
 * long as a catalog or a config holds it. References are counted on the loop's thread only. */
#ifndef POOL_SOLVER_H
#define POOL_SOLVER_H

#include "host/manifest.h"
#include "host/program.h"

struct solver {
    size_t references;
    char *path;               /* Where its file was found. That file may have changed since. */
    int fd;                   /* The sealed copy that workers load, or -1. */
    struct manifest manifest; /* Its name is empty until a worker has been asked. */
    struct program *program;  /* NULL for a plugin. */
    struct words hidden;      /* Absolute paths that it may not read, whatever else it may. */
    char *results;            /* The folder where a program's large results are written, or NULL. */
    bool echo;                /* What it prints is shown on standard error. */
};

/* With no copy and no manifest yet. */
struct solver *solver_new(const char *path);
struct solver *solver_hold(struct solver *solver);
void solver_release(struct solver *solver);

#endif
