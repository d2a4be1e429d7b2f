/* What a person could write or paste in the settings that would silently mean something else. */
#ifndef SETTINGS_SYNTAX_H
#define SETTINGS_SYNTAX_H

#include "base/problem.h"

#include <stddef.h>

#define SYNTAX_BLANKS " \t\r\n"

/* Ends a line, which starts with no blank, before its comment. Fails if it is unclear whether there
 * is one. In a line of `patterns`, one may start with '#'. */
MUST_USE bool syntax_cut_comment(char *line, bool patterns, struct problem *problem);

/* These refuse characters that cannot be seen, or told from a blank: the first anywhere, and the
 * second where a value starts or seems to end. */
MUST_USE bool syntax_check_visible(const char *text, size_t size, struct problem *problem);
MUST_USE bool syntax_check_ends(const char *value, struct problem *problem);

/* Refuses a list in which some pattern could never match what its writer meant. */
MUST_USE bool syntax_check_patterns(const char *patterns, struct problem *problem);

/* Whether it starts with a quotation mark, plain or typographic. */
bool syntax_is_quote(const char *text);

#endif
