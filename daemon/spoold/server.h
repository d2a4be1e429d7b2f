/* The daemon's usual role: it keeps a spool, and puts together the parts that serve it. */
#ifndef SPOOLD_SERVER_H
#define SPOOLD_SERVER_H

#include "spoold/role.h"

/* With --once it finishes when nothing more can become ready by settling. */
extern const struct role server_role;

#endif
