#include "pool/request.h"

#include <stdio.h>
#include <string.h>

void request_put_setup(struct buffer *to, const struct solver_config *config)
{
    const struct solver *solver = config->code;
    const struct limits *limits = &config->limits;
    struct setup setup = {
        .hidden = solver->hidden,
        .memory = (uint64_t)limits->memory,
        .max_input = (uint64_t)limits->max_input,
        .max_output = (uint64_t)limits->max_output,
    };
    if (solver->program)
        setup.program = *solver->program;
    const char *temporary = getenv("TMPDIR");
    snprintf(setup.path, sizeof setup.path, "%s", solver->path);
    snprintf(setup.temporary, sizeof setup.temporary, "%s",
             temporary && temporary[0] == '/' ? temporary : P_tmpdir);
    snprintf(setup.results, sizeof setup.results, "%s", solver->results ? solver->results : "");

    SCOPED_BUFFER(body);
    message_put_setup(&body, &setup);
    message_put(to, MESSAGE_SETUP, 0, body.data, body.size);
}

bool request_has_file(const struct task *task)
{
    return (task->kind == TASK_SOLVE || task->kind == TASK_COMPLETE) && task->input->fd >= 0;
}

void request_put_text(struct buffer *to, enum message_type type, const char *text)
{
    message_put_header(to, (struct message_header){type, 0, FIELD_NUMBER_SIZE + strlen(text)});
    field_put_text(to, text);
}

void request_put_task(struct buffer *to, const struct task *task, uint64_t serial, bool in_place)
{
    const struct payload *input = task->input;
    bool solve = task->kind == TASK_SOLVE;
    if (task->kind == TASK_GENERATE) {
        message_put_header(
            to, (struct message_header){MESSAGE_GENERATE, serial, 2 * FIELD_NUMBER_SIZE});
        field_put_number(to, task->seed);
        field_put_number(to, task->size);
    } else if (task->kind == TASK_PROBE) {
        message_put(to, MESSAGE_PROBE, serial, input->data, payload_probe_size(input));
    } else if (request_has_file(task)) {
        enum message_type type = solve ? MESSAGE_SOLVE_FILE : MESSAGE_COMPLETE_FILE;
        message_put_header(to, (struct message_header){type, serial, 2 * FIELD_NUMBER_SIZE});
        field_put_number(to, input->size);
        field_put_number(to, in_place);
    } else {
        message_put(to, solve ? MESSAGE_SOLVE : MESSAGE_COMPLETE, serial, input->data, input->held);
    }
}
