/* Each bundled solver has an oracle, in its target's folder, which knows the right outcome. */
#ifndef SOLVER_ORACLE_H
#define SOLVER_ORACLE_H

#include "solver/recognition.h"
#include "solver/solver.h"

/* Runs any bytes through the solver. Promises that it takes them if and only if they are a job,
 * and that its answer is the reference's wherever that can be had in good time. False if they are
 * no job. */
bool oracle_check(struct job *job, const struct buffer *file);

extern const struct recogniser oracle_recogniser;

#endif
