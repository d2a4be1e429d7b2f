/* The worker of a program. The supervisor talks to the daemon itself, and starts the program afresh
 * for each job. The program gets pipes and copies, and never a descriptor of the spool's. */
#ifndef WORKER_PROGRAM_H
#define WORKER_PROGRAM_H

#include "worker/channel.h"

_Noreturn void program_serve(struct channel *channel, const struct setup *setup);

#endif
