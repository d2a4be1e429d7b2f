/* A worker's process and the socket to it. It moves messages, and does not judge them. */
#ifndef POOL_PROCESS_H
#define POOL_PROCESS_H

#include "wire/replies.h"

#include <uv.h>

struct process;

/* Any of these may call process_kill(), after which none is called again. */
struct process_events {
    void (*replied)(void *owner, struct reply *reply);
    /* The stream is beyond repair: REPLIES_GARBLED or REPLIES_NO_MEMORY. */
    void (*broke)(void *owner, enum replies_status status);
    /* After every reply that it sent. `last_line` is the last on its stderr, or empty. */
    void (*died)(void *owner, int64_t status, int signal, const char *last_line);
};

/* Returns 0 or a negative errno. */
MUST_USE int process_start(uv_loop_t *loop, const char *program, uint64_t max_result,
                           const struct process_events *events, void *owner,
                           struct process **started);

/* Sends the messages, and leaves `messages` empty. `file` is a descriptor to send with them, or
 * -1; it may only be given when the worker has read all that went before. */
void process_send(struct process *process, struct buffer *messages, int file);

/* Handles what has arrived, without waiting for the loop. Returns whether anything had. */
bool process_receive(struct process *process);

/* The owner's last call, also after a death. The rest is reaped and freed on the loop. */
void process_kill(struct process *process);

#endif
