/* Turns configs and tasks into the messages that a worker gets. Each function appends one. */
#ifndef POOL_REQUEST_H
#define POOL_REQUEST_H

#include "pool/task.h"
#include "wire/message.h"

void request_put_setup(struct buffer *to, const struct solver_config *config);

/* For MESSAGE_OPTIONS and MESSAGE_NAME. */
void request_put_text(struct buffer *to, enum message_type type, const char *text);

void request_put_task(struct buffer *to, const struct task *task, uint64_t serial, bool in_place);

/* Whether the descriptor of the task's input must be sent with its message. */
bool request_has_file(const struct task *task);

#endif
