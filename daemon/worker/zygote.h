/* Gives each request a fresh copy of this process, which has loaded the plugin.
 *
 * The copy reads its own request and no more, and gives up the daemon's socket before it calls the
 * plugin. Its answer goes into a file in memory, which is passed on once the copy has ended. So a
 * job can neither see another's bytes nor answer for it. */
#ifndef WORKER_ZYGOTE_H
#define WORKER_ZYGOTE_H

#include "worker/server.h"

_Noreturn void zygote_serve(struct server *server);

#endif
