#include "worker/server.h"

#include "base/io.h"
#include "base/memory.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <string.h>
#include <unistd.h>

/* While the plugin runs, the socket would give it the next job's request. */
static void leave_socket(struct server *server)
{
    if (server->answer_file >= 0 && dup2(server->answer_file, MESSAGE_FD) < 0)
        _exit(2);
    io_close(&server->answer_file);
}

/* Sends what has been put in server->body. */
static void reply(struct server *server, enum message_type type)
{
    struct buffer *body = &server->body;
    channel_send(server->channel, (struct message_header){type, server->serial, body->size},
                 body->data, body->size, -1);
    memset(body->data, 0, body->size);
    body->size = 0;
}

/* Each piece is released once the daemon has it, so a result is never in memory twice. */
static void reply_result(struct server *server)
{
    struct output *output = &server->host.output;
    size_t sent = output->size <= MESSAGE_MAX_BODY ? output->size : 0;
    channel_send(server->channel,
                 (struct message_header){MESSAGE_RESULT, server->serial, output->size},
                 output->arena.data, sent, -1);
    while (sent < output->size) {
        size_t size = output->size - sent < HUGE_PAGE ? output->size - sent : HUGE_PAGE;
        channel_send_more(server->channel, output->arena.data + sent, size);
        sent += size;
        arena_release(&output->arena, sent);
    }
}

static void reply_output(struct server *server, enum verdict verdict)
{
    struct output *output = &server->host.output;
    if (verdict == VERDICT_SOLVED) {
        reply_result(server);
    } else {
        message_put_failure(&server->body, verdict, &output->diagnostic);
        reply(server, MESSAGE_FAILURE);
    }
    output_reset(output);
}

/* The plugin may never return, and cannot be left in mid-call but by ending its process. */
static void on_overflow(struct output *output)
{
    reply_output(CONTAINER_OF(output, struct server, host.output), output->verdict);
    _exit(0);
}

/* Gives the plugin the file that came with the request: in place if it may, or else as a private
 * copy. Returns 0 or a negative errno. */
static int load_file(struct server *server, size_t size, bool in_place)
{
    SCOPED_FD file = io_take(&server->channel->file);
    if (!arena_extend(&server->input, size + 1))
        return -ENOMEM;
    size_t mapped = in_place ? arena_map(&server->input, file, size) : 0;
    ssize_t count = io_read_at(file, server->input.data + mapped, size - mapped, (off_t)mapped);
    if (count < 0)
        return (int)count;
    return (size_t)count < size - mapped ? -EAGAIN : 0;
}

static void call_plugin(struct server *server, enum message_type type, size_t size)
{
    struct host *host = &server->host;
    const char *data = server->input.data;
    if (type == MESSAGE_SOLVE || type == MESSAGE_SOLVE_FILE) {
        enum verdict verdict = host_solve(host, data, size);
        arena_clear(&server->input, size); /* Before the daemon makes room for the result. */
        reply_output(server, verdict);
        return;
    }
    int score =
        type == MESSAGE_PROBE ? host_probe(host, data, size) : host_complete(host, data, size);
    arena_clear(&server->input, size);
    field_put_number(&server->body, (uint64_t)score);
    reply(server, MESSAGE_SCORE);
}

static void serve_input(struct server *server, enum message_type type, struct cursor *body)
{
    bool large = type == MESSAGE_SOLVE_FILE || type == MESSAGE_COMPLETE_FILE;
    size_t size = large ? (size_t)field_get_number(body, SSIZE_MAX) : body->size;
    int error = large ? load_file(server, size, field_get_number(body, true)) : 0;
    if (!large)
        memcpy(server->input.data, body->data, size);
    else if (!error)
        reply(server, MESSAGE_STARTED);
    leave_socket(server);
    if (error) {
        arena_clear(&server->input, server->input.usable);
        diagnostic_set(&server->host.output.diagnostic, "cannot read the input: %s",
                       error == -EAGAIN ? "it has become shorter" : strerror(-error));
        reply_output(server, VERDICT_POSTPONED);
        return;
    }
    server->input.data[size] = '\0';
    call_plugin(server, type, size);
}

static void generate(struct server *server, struct cursor *body)
{
    uint64_t seed = field_get_number(body, UINT64_MAX), size = field_get_number(body, UINT64_MAX);
    leave_socket(server);
    reply_output(server, host_generate(&server->host, seed, size));
}

/* Never exit(): the plugin's destructors have no business running. */
void server_give_up(struct server *server, const struct problem *problem)
{
    field_put_text(&server->body, problem->text);
    reply(server, MESSAGE_UNUSABLE);
    _exit(2);
}

static void set_options(struct server *server, struct cursor *body)
{
    char lines[OPTIONS_MAX_SIZE + 1];
    struct problem problem;
    field_get_text(body, lines, sizeof lines);
    if (!options_parse(&server->host.options, &server->host.manifest, lines, &problem))
        server_give_up(server, &problem);
}

struct server *server_open(struct channel *channel, const struct setup *setup,
                           struct problem *problem)
{
    struct server *server = memory_zeroed(sizeof *server);
    server->channel = channel;
    server->answer_file = -1;
    buffer_room(&server->body, MESSAGE_MAX_BODY);
    if (!arena_open(&server->input, (size_t)setup->max_input) ||
        !arena_extend(&server->input, MESSAGE_MAX_BODY + 1)) {
        problem_set(problem, "no address space for max_input: %s", strerror(errno));
    } else if (host_open(&server->host, (size_t)setup->memory, (size_t)setup->max_output,
                         problem)) {
        server->host.output.overflowed = on_overflow;
        return server;
    }
    free(server);
    return NULL;
}

void server_greet(struct server *server)
{
    message_put_greeting(&server->body, &server->greeting);
    reply(server, MESSAGE_READY);
}

void server_answer(struct server *server)
{
    struct message_header request;
    struct cursor body = channel_receive(server->channel, &request);
    server->serial = request.serial;
    errno = 0; /* The crash handler looks for ENOMEM. */
    if (request.type == MESSAGE_OPTIONS)
        set_options(server, &body);
    else if (request.type == MESSAGE_TRIM)
        malloc_trim(0);
    else if (request.type == MESSAGE_GENERATE)
        generate(server, &body);
    else
        serve_input(server, request.type, &body);
}
