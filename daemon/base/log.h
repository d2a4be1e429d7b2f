/* One line on standard error for each call. The whole line is escaped, so pass raw names. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

/* Lines start with the program's name until this is called. After it they start with the time,
 * or with a priority if standard error is the journal. Call it before any thread starts. */
void log_as_daemon(void);

__attribute__((format(printf, 1, 2))) void log_error(const char *format, ...);
__attribute__((format(printf, 1, 2))) void log_warning(const char *format, ...);
__attribute__((format(printf, 1, 2))) void log_notice(const char *format, ...);
__attribute__((format(printf, 1, 2))) void log_info(const char *format, ...);

#endif
