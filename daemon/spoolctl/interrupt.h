/* Holds back the signals that would end the program, while it has something to clear away. */
#ifndef SPOOLCTL_INTERRUPT_H
#define SPOOLCTL_INTERRUPT_H

#include <signal.h>
#include <stdbool.h>

/* Returns what interrupt_release() needs. */
sigset_t interrupt_hold(void);
bool interrupt_pending(void);

/* If a signal has come, the program ends here, by that signal. */
void interrupt_release(const sigset_t *before);

#endif
