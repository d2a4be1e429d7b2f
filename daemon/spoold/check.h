/* spoold --check. */
#ifndef SPOOLD_CHECK_H
#define SPOOLD_CHECK_H

#include "spoold/configuration.h"

/* Logs what would keep a start from working, and changes nothing. Returns the exit status. */
int check_run(const struct arguments *arguments, const struct configuration *configuration);

#endif
