/* What each step of a job must ask of the disk, and make of the answer. */
#ifndef DAEMON_STEPS_H
#define DAEMON_STEPS_H

/* For a new core. */
void steps_reset(void);

/* In place of core_events_lost(). */
void steps_lose_events(void);

#endif
