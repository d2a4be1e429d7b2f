/* Paths in the settings that are each valid, and do not go together. */
#ifndef SETTINGS_PATHS_H
#define SETTINGS_PATHS_H

#include "settings/settings.h"

/* Refuses a file that the daemon would take as a job, hand to a consumer or write over. It follows
 * links, so call it when the flags have had their say. */
MUST_USE bool settings_check_paths(const struct settings *settings, struct problem *problem);

#endif
