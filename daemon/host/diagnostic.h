/* Why a job failed, and where in its input.
 *
 * The worker, which has the input, finds the place and cuts the excerpt. The daemon, which trusts
 * neither, escapes and prints them. */
#ifndef HOST_DIAGNOSTIC_H
#define HOST_DIAGNOSTIC_H

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

#define DIAGNOSTIC_MESSAGE_SIZE 1024
#define DIAGNOSTIC_EXCERPT_SIZE 80

struct diagnostic {
    char message[DIAGNOSTIC_MESSAGE_SIZE]; /* Raw, and terminated. */
    uint64_t line, column;                 /* From 1, in characters. Line 0 means no place. */
    char excerpt[DIAGNOSTIC_EXCERPT_SIZE]; /* Raw bytes of that line. */
    size_t excerpt_size, caret;            /* caret <= excerpt_size */
    bool cut_before, cut_after;
};

/* Sets the message, with no place. */
__attribute__((format(printf, 2, 3))) void diagnostic_set(struct diagnostic *diagnostic,
                                                          const char *format, ...);

/* Says how a solver's process ended, from its wait status. */
void diagnostic_set_death(struct diagnostic *diagnostic, int status);

/* Adds the place of byte `offset`. Lines end in LF, CRLF or CR. The end of the input is shown at
 * the end of its last line that is not empty. */
void diagnostic_locate(struct diagnostic *diagnostic, const char *data, size_t size, size_t offset);

/* "line LINE, column COLUMN: MESSAGE", or the message alone. It is raw, and the caller frees it. */
char *diagnostic_summary(const struct diagnostic *diagnostic);

/* Appends "NAME:LINE:COLUMN: error: MESSAGE", the excerpt and the caret, all escaped. */
void diagnostic_print(const struct diagnostic *diagnostic, const char *name, struct buffer *to);

#endif
