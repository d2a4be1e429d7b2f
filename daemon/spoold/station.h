/* The daemon's usual role: it keeps a spool, and puts together the parts that serve it. */
#ifndef SPOOLD_STATION_H
#define SPOOLD_STATION_H

#include "spoold/role.h"

extern const struct role station_role;

/* The same, but it finishes once nothing more can become ready by settling. */
extern const struct role station_once_role;

#endif
