/* The core reads the operators' requests when it must, and ends each when it is carried out. */
#ifndef DAEMON_CONTROLS_H
#define DAEMON_CONTROLS_H

/* For a new core. */
void controls_reset(void);

/* The requests are to be read again; and there may be a new one. */
void controls_want_scan(void);
void controls_on_event(void);

/* After a turn of the loop. */
void controls_check(void);

#endif
