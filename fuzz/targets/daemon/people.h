/* Producers and consumers: all who change the spool besides the daemon. */
#ifndef DAEMON_PEOPLE_H
#define DAEMON_PEOPLE_H

#include <stdbool.h>
#include <stdint.h>

/* Somebody does one thing, of the fuzzer's choosing. `amid_calls` says that the daemon is between
 * two system calls. */
void people_act(bool amid_calls);

/* Lets the time pass, in which each writer comes back as soon as it must. */
void people_wait(int64_t until);

/* Every writer finishes its file. */
void people_finish(void);

/* A power cut ends every writer. */
void people_lose_power(void);

#endif
