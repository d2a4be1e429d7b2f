/* One line on standard error for each call. The whole line is escaped, so pass raw names. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/problem.h"

/* Lines start with the program's name until this is called. After it they start with the time, or
 * with a priority if standard error is the journal; and no call waits for a reader: lines for a
 * pipe, socket or terminal go through a thread, and are dropped and counted if too many wait.
 * Call it before any other thread starts. Returns 0 or a negative errno. */
MUST_USE int log_as_daemon(void);

/* Before a daemon exits: waits up to half a second for its lines to be written. Returns whether
 * some are left, and the reader is still taking them. */
bool log_flush(void);

__attribute__((format(printf, 1, 2))) void log_error(const char *format, ...);
__attribute__((format(printf, 1, 2))) void log_warning(const char *format, ...);
__attribute__((format(printf, 1, 2))) void log_notice(const char *format, ...);
__attribute__((format(printf, 1, 2))) void log_info(const char *format, ...);

#endif
