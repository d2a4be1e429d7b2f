/* Sets what a plugin's result must not depend on: the bytes in memory that it has not written, the
 * time, and its process id.
 *
 * MemorySanitizer would need every library to be built for it. This needs none to be: fresh memory
 * is filled with one byte in one run and with another in the next, and the results are compared. */
#ifndef PLUGIN_SURROUNDINGS_H
#define PLUGIN_SURROUNDINGS_H

#include <spoold/plugin.h>

struct surroundings {
    unsigned char fill; /* Of the heap, the stack and reserved room. */
    bool later;         /* Whether time() and getpid() are those of another day's process. */
};

void surroundings_enter(struct surroundings surroundings, struct spoold_output *output);
void surroundings_leave(void);

/* Fills the stack below the caller again, as surroundings_enter() does. */
void surroundings_fill_stack(void);

#endif
