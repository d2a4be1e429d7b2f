/* System calls that the supervisor makes on a solver's behalf, since Landlock cannot keep them
 * inside the scratch folder. Each returns what the call would: a value, or a negative errno. */
#ifndef WORKER_PROXY_H
#define WORKER_PROXY_H

#include "worker/scratch.h"

#include <linux/seccomp.h>

/* Makes one of FILTER_CHANGING_CALLS, if its file is in the scratch folder. */
int proxy_change(const struct seccomp_notif *call, const struct scratch *scratch);

/* Gives the caller a file without a name, in the scratch folder whatever folder it asked for:
 * tmpfile() asks for /tmp. */
int proxy_open_unnamed(int listener, const struct seccomp_notif *call, int flags,
                       const struct scratch *scratch);

#endif
