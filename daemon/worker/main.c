/* spoold-worker: holds one plugin, and answers the requests of the program that started it. */
#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"
#include "host/host.h"
#include "worker/link.h"
#include "worker/load.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct server {
    struct link link;
    struct host host;
    struct arena input;
    struct buffer body;
    uint64_t serial; /* Of the request being answered. */
};

/* Sends what has been put in server->body. */
static void reply(struct server *server, enum message_type type)
{
    struct buffer *body = &server->body;
    link_send(&server->link, (struct message_header){type, server->serial, body->size}, body->data,
              body->size);
    memset(body->data, 0, body->size);
    body->size = 0;
}

/* Each piece is released once the daemon has it, so a result is never in memory twice. */
static void reply_result(struct server *server)
{
    const size_t piece = (size_t)4 << 20;
    struct output *output = &server->host.output;
    size_t sent = output->size <= MESSAGE_MAX_BODY ? output->size : 0;
    link_send(&server->link, (struct message_header){MESSAGE_RESULT, server->serial, output->size},
              output->arena.data, sent);
    while (sent < output->size) {
        size_t size = output->size - sent < piece ? output->size - sent : piece;
        link_send_more(output->arena.data + sent, size);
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

/* Makes the plugin's private copy of an input. Returns 0 or a negative errno. */
static int copy_input(struct server *server, const char *small, size_t size)
{
    ssize_t count = arena_extend(&server->input, size + 1) ? (ssize_t)size : -ENOMEM;
    if (count >= 0) {
        server->input.data[size] = '\0';
        if (small)
            memcpy(server->input.data, small, size);
        else
            count = io_read_at(server->link.file, server->input.data, size, 0);
    }
    if (!small)
        io_close(&server->link.file);
    return count < 0 ? (int)count : (size_t)count < size ? -EAGAIN : 0;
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
    int error = copy_input(server, large ? NULL : body->data, size);
    if (error) {
        arena_clear(&server->input, server->input.usable);
        diagnostic_set(&server->host.output.diagnostic, "cannot read the input: %s",
                       error == -EAGAIN ? "it has become shorter" : strerror(-error));
        reply_output(server, VERDICT_POSTPONED);
        return;
    }
    if (large)
        reply(server, MESSAGE_COPIED);
    call_plugin(server, type, size);
}

static void generate(struct server *server, struct cursor *body)
{
    uint64_t seed = field_get_number(body, UINT64_MAX), size = field_get_number(body, UINT64_MAX);
    reply_output(server, host_generate(&server->host, seed, size));
}

/* Never exit(): the plugin's destructors have no business running. */
static _Noreturn void give_up(struct server *server, const struct problem *problem)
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
        give_up(server, &problem);
}

static bool start(struct server *server, struct problem *problem)
{
    struct message_header header;
    struct setup setup;
    struct cursor body = link_receive(&server->link, &header);
    message_get_setup(&body, &setup);
    if (header.type != MESSAGE_SETUP || !field_finished(&body))
        return problem_set(problem, "the worker did not understand its setup");

    /* Replies must still go out when the plugin has used up the memory. */
    buffer_room(&server->body, MESSAGE_MAX_BODY);
    buffer_room(&server->link.sending, MESSAGE_HEADER_SIZE + MESSAGE_MAX_BODY);
    if (!arena_open(&server->input, (size_t)setup.max_input) ||
        !arena_extend(&server->input, MESSAGE_MAX_BODY))
        return problem_set(problem, "no address space for max_input: %s", strerror(errno));

    const struct spoold_plugin *plugin = NULL;
    bool has_landlock;
    if (!host_open(&server->host, (size_t)setup.memory, (size_t)setup.max_output, problem) ||
        !load_confined(&setup, &plugin, &has_landlock, problem))
        return false;
    if (!plugin)
        server->host.manifest = (struct manifest){.name = "none"};
    else if (!host_attach(&server->host, plugin, "", problem))
        return false;
    server->host.output.overflowed = on_overflow;

    message_put_greeting(&server->body, &server->host.manifest, has_landlock);
    reply(server, MESSAGE_READY);
    return true;
}

int main(void)
{
    struct stat socket;
    if (fstat(MESSAGE_FD, &socket) != 0 || !S_ISSOCK(socket.st_mode)) {
        log_error("only spoold and spoolctl start this program");
        return 2;
    }

    struct server *server = memory_zeroed(sizeof *server);
    server->link.file = -1;
    struct problem problem;
    if (!start(server, &problem))
        give_up(server, &problem);

    for (;;) {
        struct message_header request;
        struct cursor body = link_receive(&server->link, &request);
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
}
