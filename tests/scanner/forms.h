/* Checks, for any solver that uses the scanner, of the forms in which a job may arrive. */
#ifndef TESTS_SCANNER_FORMS_H
#define TESTS_SCANNER_FORMS_H

#include "support/answer.h"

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

/* Fails unless both give the same result or the same error, for `job` and for each text that
 * differs from it in one byte or stops short of its end. */
void assert_agree_near(const struct spoold_plugin *one, const struct spoold_plugin *other,
                       const char *job);

int probe_text(const struct spoold_plugin *plugin, const char *text);

#endif
