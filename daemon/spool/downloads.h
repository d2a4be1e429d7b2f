/* The unfinished downloads in one queue's folders in in/.
 *
 * Some downloaders write under the final name, and keep a control file beside it until they are
 * done. Events and scans bring those names here, so that a claim need not look for them: only a
 * file that has had a control file costs a system call. */
#ifndef SPOOL_DOWNLOADS_H
#define SPOOL_DOWNLOADS_H

#include "base/table.h"

#include <stdbool.h>

struct control_file;

/* Zero it first. */
struct downloads {
    struct table by_name;
};

/* For each name that `ignore` matches. Most are no control file, and are passed over. */
void downloads_note(struct downloads *downloads, const char *ignored);

/* Forgets them all, as before a scan is taken in. */
void downloads_clear(struct downloads *downloads);

/* The control files that have been noted for a file, or NULL. Until downloads_clear() they stay as
 * they are, and any thread may use them. */
const struct control_file *downloads_find(const struct downloads *downloads, const char *name);

/* Whether one of them is still in the folder, and holds back a file that is empty or not. */
bool downloads_unfinished(const struct control_file *controls, int folder, bool empty);

#endif
