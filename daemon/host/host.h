/* Calls a plugin, in this process. The worker, the unit tests and the fuzz harnesses all run jobs
 * through here; confining the process is the caller's business, and so is the zero byte that
 * plugins are promised after every input. */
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

/* Opens the library at `path`, which runs its constructors, and attaches its plugin. */
MUST_USE bool host_load(struct host *host, const char *path, struct problem *problem);

/* Runs one job. Until the next one, host->output holds the result (arena.data and size), or else
 * the diagnostic, which has no message if the job passed a limit. */
enum verdict host_solve(struct host *host, const char *data, size_t size);

/* Has the plugin write an input, which host->output then holds as it would a result. */
enum verdict host_generate(struct host *host, uint64_t seed, uint64_t size);

/* The plugin's score, from 0 to SPOOLD_PROBE_MAX, for a file that starts with these bytes: at most
 * SPOOLD_PROBE_SIZE of them. */
int host_probe(const struct host *host, const char *data, size_t size);

/* Whether the plugin takes this for a whole file. False if it cannot tell. */
bool host_complete(const struct host *host, const char *data, size_t size);

#endif
