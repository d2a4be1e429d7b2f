/* The role of a machine that has joined a cluster: no spool, only workers. */
#ifndef SPOOLD_JOIN_H
#define SPOOLD_JOIN_H

#include "spoold/role.h"

extern const struct role join_role;

#endif
