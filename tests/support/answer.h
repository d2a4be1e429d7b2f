/* Runs a plugin in the test's own process, through the worker's host code. */
#ifndef SUPPORT_ANSWER_H
#define SUPPORT_ANSWER_H

#include "host/verdict.h"

#include <spoold/plugin.h>

struct answer {
    enum verdict verdict;
    char *text; /* The result, or the error as a user sees it for a file named "input". */
    size_t size;
};

/* `options` is lines of "key=value". The plugin gets the input in a buffer of its exact size. */
struct answer answer_bytes(const struct spoold_plugin *plugin, const char *options,
                           const char *data, size_t size);
struct answer answer_text(const struct spoold_plugin *plugin, const char *options,
                          const char *text);
void answer_free(struct answer *answer);

/* Fail the test unless the job gives exactly this result, or an error that holds `part`. */
void assert_solves(const struct spoold_plugin *plugin, const char *options, const char *text,
                   const char *result);
void assert_rejects(const struct spoold_plugin *plugin, const char *options, const char *text,
                    const char *part);

#endif
