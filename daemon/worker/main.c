/* spoold-worker: holds one plugin, and answers the requests of the program that started it. */
#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"
#include "host/host.h"
#include "worker/link.h"
#include "worker/load.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct server {
    struct link link;
    struct host host;
    struct arena input;
    struct buffer body;
};

/* Sends what has been put in server->body. */
static void reply(struct server *server, enum message_type type, uint64_t serial)
{
    struct buffer *body = &server->body;
    link_send(&server->link, (struct message_header){type, serial, body->size}, body->data,
              body->size);
    body->size = 0;
}

/* Each piece is released once the daemon has it, so a result is never in memory twice. */
static void reply_result(struct server *server, uint64_t serial)
{
    const size_t piece = (size_t)4 << 20;
    struct output *output = &server->host.output;
    size_t sent = output->size <= MESSAGE_MAX_BODY ? output->size : 0;
    link_send(&server->link, (struct message_header){MESSAGE_RESULT, serial, output->size},
              output->arena.data, sent);
    while (sent < output->size) {
        size_t size = output->size - sent < piece ? output->size - sent : piece;
        link_send_more(output->arena.data + sent, size);
        sent += size;
        arena_release(&output->arena, sent);
    }
}

/* Makes the job's private copy of its input. Returns the size, or a negative errno. */
static ssize_t copy_input(struct server *server, enum message_type type, struct cursor *body)
{
    size_t size =
        type == MESSAGE_SOLVE_FILE ? (size_t)field_get_number(body, SSIZE_MAX) : body->size;
    ssize_t count = arena_extend(&server->input, size) ? (ssize_t)size : -ENOMEM;
    if (type == MESSAGE_SOLVE_FILE) {
        if (count >= 0)
            count = io_read_at(server->link.file, server->input.data, size, 0);
        io_close(&server->link.file);
    } else if (count > 0) {
        memcpy(server->input.data, body->data, size);
    }
    return count < 0 || (size_t)count == size ? count : -EAGAIN;
}

static void solve(struct server *server, const struct message_header *request, struct cursor *body)
{
    struct output *output = &server->host.output;
    enum verdict verdict = VERDICT_POSTPONED;
    ssize_t size = copy_input(server, request->type, body);
    if (size < 0) {
        diagnostic_set(&output->diagnostic, "cannot read the input: %s",
                       size == -EAGAIN ? "it has become shorter" : strerror((int)-size));
    } else {
        if (request->type == MESSAGE_SOLVE_FILE)
            reply(server, MESSAGE_COPIED, request->serial);
        verdict = host_solve(&server->host, server->input.data, (size_t)size);
        arena_release(&server->input, (size_t)size);
    }

    if (verdict == VERDICT_SOLVED) {
        reply_result(server, request->serial);
    } else {
        message_put_failure(&server->body, verdict, &output->diagnostic);
        reply(server, MESSAGE_FAILURE, request->serial);
    }
    output_reset(output);
}

static void probe(struct server *server, uint64_t serial, const struct cursor *body)
{
    field_put_number(&server->body, (uint64_t)host_probe(&server->host, body->data, body->size));
    reply(server, MESSAGE_SCORE, serial);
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
    else if (!host_attach(&server->host, plugin, setup.options, problem))
        return false;

    message_put_greeting(&server->body, &server->host.manifest, has_landlock);
    reply(server, MESSAGE_READY, 0);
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
    if (!start(server, &problem)) {
        field_put_text(&server->body, problem.text);
        reply(server, MESSAGE_UNUSABLE, 0);
        _exit(2); /* Never exit(): the plugin's destructors have no business running. */
    }

    for (;;) {
        struct message_header request;
        struct cursor body = link_receive(&server->link, &request);
        errno = 0; /* The crash handler looks for ENOMEM. */
        if (request.type == MESSAGE_PROBE)
            probe(server, request.serial, &body);
        else
            solve(server, &request, &body);
    }
}
