/* A worker's process and the socket to it. It moves messages, and does not judge them. */
#ifndef POOL_PROCESS_H
#define POOL_PROCESS_H

#include "pool/blame.h"
#include "wire/replies.h"

#include <uv.h>

struct process;

/* Any of these may call process_kill(), after which none is called again. */
struct process_events {
    void (*replied)(void *owner, struct reply *reply);
    /* The stream is beyond repair: REPLIES_GARBLED or REPLIES_NO_MEMORY. */
    void (*broke)(void *owner, enum replies_status status);
    /* After every reply that it sent. */
    void (*died)(void *owner, const struct death *death);
};

/* `plugin` becomes its PLUGIN_FD, unless it is -1. Returns 0 or a negative errno. */
MUST_USE int process_start(uv_loop_t *loop, const char *program, int plugin, uint64_t max_result,
                           const struct process_events *events, void *owner,
                           struct process **started);

/* `file` is a descriptor to send with the messages, or -1. It may only be given when the worker has
 * read all that went before. */
void process_send(struct process *process, const struct buffer *messages, int file);

/* As capture_echo(). */
void process_echo(struct process *process);

/* Hands over the descriptor that came with the last reply, or -1. No plugin can send one. */
int process_take_file(struct process *process);

/* Handles what has arrived, without waiting for the loop. Returns whether anything had. */
bool process_receive(struct process *process);

/* Whether a part of a result has come, and the rest has not. */
bool process_amid_result(const struct process *process);

/* How many bytes it has written on standard output and error, as far as they have been read. */
uint64_t process_printed(const struct process *process);

struct process_activity {
    bool runnable; /* It is running, or waits for the processor or the disk. */
    bool stopped;
    uint64_t processor_time; /* In ns. */
};

/* Of the process that runs the plugin. Asks the kernel, which takes a few system calls. All zeros
 * if it cannot be asked. */
struct process_activity process_activity(const struct process *process);

/* The owner's last call, also after a death. The worker ends its job and removes its scratch
 * folder, and is reaped and freed on the loop. */
void process_kill(struct process *process);

#endif
