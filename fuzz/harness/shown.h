/* Checks on text that is meant for a terminal or a log, written apart from the code that escapes.
 */
#ifndef HARNESS_SHOWN_H
#define HARNESS_SHOWN_H

#include <stddef.h>

/* Promises valid UTF-8 with no control character but the line feed, and returns how many lines
 * are ended. */
size_t shown_lines(const char *text, size_t size);

#endif
