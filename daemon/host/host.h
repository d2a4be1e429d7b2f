/* Calls a plugin, in this process. The worker, the unit tests and the fuzz harnesses all run jobs
 * through here; confining the process is the caller's business. */
#ifndef HOST_HOST_H
#define HOST_HOST_H

#include "host/options.h"
#include "host/output.h"

/* Large, and not to be copied. */
struct host {
    const struct spoold_plugin *plugin;
    size_t memory_limit;
    struct manifest manifest;
    struct options options;
    struct output output;
};

/* Sets the output's address space aside. */
MUST_USE bool host_open(struct host *host, size_t memory_limit, size_t max_output,
                        struct problem *problem);
void host_close(struct host *host);

/* Checks the plugin, and sets its options from lines of "key=value". May be called again. */
MUST_USE bool host_attach(struct host *host, const struct spoold_plugin *plugin,
                          const char *options, struct problem *problem);

/* Runs one job. Until the next one, host->output holds the result (arena.data and size), or else
 * the diagnostic, which has no message if the job passed a limit. */
enum verdict host_solve(struct host *host, const char *data, size_t size);

/* The plugin's score for a file that starts with these bytes, from 0 to SPOOLD_PROBE_MAX. */
int host_probe(const struct host *host, const char *data, size_t size);

#endif
