/* Checks, for any solver that uses the scanner, of the forms in which a job may arrive. */
#ifndef TESTS_SCANNER_FORMS_H
#define TESTS_SCANNER_FORMS_H

#include "support/answer.h"
#include "vector/path.h"

/* `job` is in lower case, with single spaces and LF. Saved in each ordinary way it must give
 * `result`, and as UTF-16 or with a soft hyphen an error that says so; and the probe must claim it
 * every time. With its last line end, it must be complete. */
void assert_solves_every_form(const struct spoold_plugin *plugin, const char *job,
                              const char *result);

/* Fails unless the plugin calls `head` complete, also with any part of `rest` after it, and nothing
 * shorter. */
void assert_complete_from(const struct spoold_plugin *plugin, const char *head, const char *rest);

/* Fails unless `job` is solved as it stands, and refused with strict=yes by an error that holds
 * `part`. */
void assert_breaches(const struct spoold_plugin *plugin, const char *job, const char *part);

/* Fails unless what the plugin generates, for many seeds, is claimed, complete and solved with
 * `options`. */
void assert_generates_valid(const struct spoold_plugin *plugin, const char *options);

/* A solver's process() for each of its paths. */
struct paths {
    enum spoold_status (*process[PATH_PLAIN + 1])(const struct spoold_input *,
                                                  struct spoold_output *);
};

#define DEFINE_PROCESS(solve, path)                                            \
    static enum spoold_status process_##path(const struct spoold_input *input, \
                                             struct spoold_output *output)     \
    {                                                                          \
        return solve(input, output, path);                                     \
    }

/* Defines `paths`, for a function like blocks_solve(). */
#define DEFINE_PATHS(solve)                                                  \
    DEFINE_PROCESS(solve, PATH_FAST)                                         \
    DEFINE_PROCESS(solve, PATH_NARROW)                                       \
    DEFINE_PROCESS(solve, PATH_PLAIN)                                        \
    static const struct paths paths = {{[PATH_FAST] = process_PATH_FAST,     \
                                        [PATH_NARROW] = process_PATH_NARROW, \
                                        [PATH_PLAIN] = process_PATH_PLAIN}}

/* Fails unless every path of the plugin gives the same result or the same error. */
void assert_paths_agree(const struct spoold_plugin *plugin, const struct paths *paths,
                        const char *options, const char *data, size_t size);

/* The same for `head` and then `rest`, and for each text that differs from that in one byte of
 * `rest` or stops short of its end. */
void assert_paths_agree_near(const struct spoold_plugin *plugin, const struct paths *paths,
                             const char *options, const char *head, const char *rest);

int probe_text(const struct spoold_plugin *plugin, const char *text);

#endif
