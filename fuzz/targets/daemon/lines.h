/* Takes the place of base/log.c. In each turn of the loop, the core must log just the lines that
 * the other checks expect of it, to the letter. */
#ifndef DAEMON_LINES_H
#define DAEMON_LINES_H

#include <stdbool.h>

enum level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTICE, LEVEL_INFO };

/* A daemon starts. */
void lines_reset(void);

/* A line may be expected before or after it is logged. */
__attribute__((format(printf, 2, 3))) void lines_expect(enum level level, const char *format, ...);

/* After a turn of the loop. */
void lines_check(void);

/* Somebody but the daemon has done something, so the log may have cause to repeat itself. */
void lines_allow_repeats(void);

/* Whether a warning or an error of this daemon has had this text in it. */
bool lines_have_warned(const char *text);

#endif
