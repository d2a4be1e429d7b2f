/* The settings that a simulated daemon starts or reloads with, and what its two solvers answer.
 *
 * The solver "one" has `complete`, and serves the queues "one" and "m". The solver "t" has
 * none. Both have a probe. A file's first byte says how its job goes, and its second whose it is.
 *
 * With workflows, "one" wants markers. "m" is recursive, and mostly has "t"
 * as its next queue, which mostly gives all its results one name.
 */
#ifndef DAEMON_CONFIGS_H
#define DAEMON_CONFIGS_H

#include "catalog/queues.h"
#include "disk.h"

#define SPOOL_PATH "/spool"
#define INPUT_LIMIT 66000 /* Just above what goes by descriptor. */
#define DIGEST_MARKER ".md5"
#define PLAIN_MARKER "!"
#define END_MARK '.'

/* In any config that waits at all, in ms. */
#define LEAST_SETTLE 100
#define LEAST_RESUME_WAIT 1500

#define KEEP 2000 /* ms */

enum {
    IS_PLAIN = 'e',
    IS_BAD = 'r',
    IS_LETHAL = 'k',
    IS_SLOW = 's',
    IS_BULKY = 'b',
    IS_HUGE = 'h'
};
enum { FOR_ONE = '1', FOR_BOTH = '2', FOR_NEITHER = '0', TIED = '=', KILL_PROBE = '!' };

enum config_kind {
    CONFIG_USUAL,
    CONFIG_SINGLE,     /* One worker, and other waits. */
    CONFIG_FEWER,      /* The queue "m" is gone, and the name "c" is ignored. */
    CONFIG_BROKEN,     /* The plugin of "t" does not load. */
    CONFIG_NO_RESCANS, /* Only events and deadlines wake the daemon. */
    CONFIG_RANKED,     /* `keep`; and "m" has a priority, and one worker. */
    CONFIG_KIND_COUNT
};

enum workflows { WORKFLOWS_NONE, WORKFLOWS_DIGESTS, WORKFLOWS_PLAIN, WORKFLOWS_COUNT };

static inline const char *config_marker(enum workflows workflows)
{
    return workflows == WORKFLOWS_PLAIN ? PLAIN_MARKER : DIGEST_MARKER;
}

struct config {
    enum config_kind kind;
    struct settings *settings;
    struct queues *queues;
};

/* Each is made once, and kept. */
const struct config *config_get(enum config_kind kind, bool waits, enum workflows workflows);

/* A sum of the references to all of them, which a lifetime must leave as it was. */
size_t config_references(void);

int solver_score(const char *solver, const struct content *input);
bool solver_finds_complete(const struct content *input);

/* In ns. */
uint64_t solver_duration(const struct content *input);

/* Sets the result only if it returns VERDICT_SOLVED. */
enum verdict solver_answer(const char *solver, const struct content *input, struct content *result);

#endif
