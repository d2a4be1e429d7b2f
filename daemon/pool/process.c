#include "pool/process.h"

#include "base/io.h"
#include "base/memory.h"
#include "pool/capture.h"
#include "wire/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#define EXIT_TIMEOUT 3000  /* ms for a worker to clean up. Another removes what it then leaves. */
#define READS_IN_A_TURN 16 /* A large result must not keep the loop from its other work. */

struct process {
    uv_process_t child;
    uv_poll_t poll, printing;
    uv_timer_t deadline;
    int open_handles;
    int socket, printed; /* `printed` is the far end of its standard output and error. */
    struct capture capture;
    int watched;
    bool exited;

    const struct process_events *events; /* NULL once killed. */
    void *owner;
    struct replies replies;
    struct buffer unsent;
    int unsent_file, received_file;
    bool has_plugin;
};

static void on_closed(uv_handle_t *handle)
{
    struct process *process = handle->data;
    if (--process->open_handles > 0)
        return;
    io_close(&process->socket);
    io_close(&process->printed);
    replies_free(&process->replies);
    buffer_free(&process->unsent);
    capture_free(&process->capture);
    io_close(&process->received_file);
    free(process);
}

static void on_deadline(uv_timer_t *timer)
{
    uv_process_kill(&((struct process *)timer->data)->child, SIGKILL);
}

/* What it prints is read until it exits, or a full pipe would keep it from that. */
void process_kill(struct process *process)
{
    process->events = NULL;
    uv_close((uv_handle_t *)&process->poll, on_closed);
    if (process->exited)
        return;
    shutdown(process->socket, SHUT_RDWR);
    uv_process_kill(&process->child, SIGCONT);
    uv_update_time(process->deadline.loop);
    uv_timer_start(&process->deadline, on_deadline, EXIT_TIMEOUT, 0);
}

static void deliver(struct process *process)
{
    struct reply reply;
    while (process->events) {
        enum replies_status status = replies_next(&process->replies, &reply);
        if (status == REPLIES_NEED_MORE)
            return;
        if (status != REPLIES_GOT) {
            process->events->broke(process->owner, status);
            return;
        }
        process->events->replied(process->owner, &reply);
    }
}

bool process_receive(struct process *process)
{
    int reads = 0;
    for (bool more = true; more && reads < READS_IN_A_TURN && process->events; reads++) {
        size_t room;
        char *to = replies_room(&process->replies, &room);
        ssize_t count =
            socket_receive(process->socket, to, room,
                           process->has_plugin ? NULL : &process->received_file, MSG_DONTWAIT);
        if (count <= 0) {
            if (count == 0 || (errno != EAGAIN && errno != EINTR))
                uv_poll_stop(&process->poll); /* Its exit, or else its deadline, comes next. */
            break;
        }
        more = (size_t)count == room;
        replies_fill(&process->replies, (size_t)count);
        deliver(process);
    }
    return reads > 0;
}

static void on_poll(uv_poll_t *poll, int status, int events);

static void flush(struct process *process)
{
    const struct buffer *unsent = &process->unsent;
    ssize_t count = unsent->size == 0 ? 0
                                      : socket_send(process->socket, unsent->data, unsent->size,
                                                    process->unsent_file, MSG_DONTWAIT);
    if (count > 0) {
        buffer_drop_front(&process->unsent, (size_t)count);
        process->unsent_file = -1;
    } else if (count < 0 && (errno == EPIPE || errno == ECONNRESET)) {
        process->unsent.size = 0;
    }

    int wanted = UV_READABLE | (process->unsent.size > 0 ? UV_WRITABLE : 0);
    if (wanted != process->watched)
        uv_poll_start(&process->poll, wanted, on_poll);
    process->watched = wanted;
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct process *process = poll->data;
    if (status == 0 && (events & UV_WRITABLE))
        flush(process);
    process_receive(process);
}

void process_send(struct process *process, const struct buffer *messages, int file)
{
    buffer_add(&process->unsent, messages->data, messages->size);
    process->unsent_file = file;
    flush(process);
}

void process_echo(struct process *process)
{
    capture_echo(&process->capture);
}

int process_take_file(struct process *process)
{
    return io_take(&process->received_file);
}

bool process_amid_result(const struct process *process)
{
    return replies_amid_result(&process->replies);
}

uint64_t process_printed(const struct process *process)
{
    return process->capture.size;
}

/* Leaves `text` empty if there is no such file. */
static void read_proc_file(pid_t pid, const char *name, char text[static 512])
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, pid, name);
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = read(fd, text, 511);
    text[MAX(count, 0)] = '\0';
}

struct process_activity process_activity(const struct process *process)
{
    char text[512];
    pid_t pid = process->child.pid;
    for (int depth = 0; depth < 2; depth++) { /* The supervisor's child, and a zygote's. */
        read_proc_file(pid, "children", text);
        pid = text[0] ? (pid_t)strtol(text, NULL, 10) : pid;
    }
    read_proc_file(pid, "stat", text);
    const char *name_end = strrchr(text, ')');
    clockid_t clock;
    struct timespec used;
    if (!name_end || clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return (struct process_activity){0};
    char state = name_end[2];
    return (struct process_activity){
        .runnable = state == 'R' || state == 'D',
        .stopped = state == 'T',
        .processor_time = (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec,
    };
}

static void on_printing(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct process *process = poll->data;
    if (!capture_read(&process->capture, process->printed))
        uv_poll_stop(poll);
}

static void on_child_exit(uv_process_t *child, int64_t status, int signal)
{
    struct process *process = child->data;
    process->exited = true;
    uv_close((uv_handle_t *)child, on_closed);
    uv_close((uv_handle_t *)&process->deadline, on_closed);
    uv_close((uv_handle_t *)&process->printing, on_closed);
    while (process_receive(process))
        continue;
    capture_read(&process->capture, process->printed);
    struct death death = {.status = status, .signal = signal};
    capture_finish(&process->capture, &death);
    if (process->events)
        process->events->died(process->owner, &death);
}

/* The worker gets no environment, and a session of its own, out of reach of the terminal. */
static int spawn(uv_loop_t *loop, struct process *process, const char *program, int socket,
                 int printing, int plugin)
{
    char name[] = "spoold-worker";
    char *arguments[] = {name, NULL}, *environment[] = {NULL};
    uv_stdio_container_t descriptors[PLUGIN_FD + 1] = {
        [STDIN_FILENO] = {.flags = UV_IGNORE},
        [STDOUT_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = printing},
        [STDERR_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = printing},
        [MESSAGE_FD] = {.flags = UV_INHERIT_FD, .data.fd = socket},
        [PLUGIN_FD] = {.flags = plugin < 0 ? UV_IGNORE : UV_INHERIT_FD, .data.fd = plugin},
    };
    const uv_process_options_t options = {
        .exit_cb = on_child_exit,
        .file = program,
        .args = arguments,
        .env = environment,
        .cwd = "/",
        .flags = UV_PROCESS_DETACHED,
        .stdio_count = (int)COUNT_OF(descriptors),
        .stdio = descriptors,
    };
    return uv_spawn(loop, &process->child, &options);
}

int process_start(uv_loop_t *loop, const char *program, int plugin, uint64_t max_result,
                  const struct process_events *events, void *owner, struct process **started)
{
    int sockets[2], pipe[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return -errno;
    SCOPED_FD ours = sockets[0];
    SCOPED_FD theirs = sockets[1];
    if (pipe2(pipe, O_CLOEXEC) != 0)
        return -errno;
    SCOPED_FD printed = pipe[0];
    SCOPED_FD printing = pipe[1];

    struct process *process = memory_zeroed(sizeof *process);
    int error = uv_poll_init(loop, &process->poll, ours);
    if (error) {
        free(process);
        return error;
    }
    process->socket = io_take(&ours);
    process->printed = io_take(&printed);
    process->unsent_file = process->received_file = -1;
    process->has_plugin = plugin >= 0;
    process->replies.max_result = max_result;
    process->events = events;
    process->owner = owner;
    process->poll.data = process->printing.data = process->child.data = process;

    process->open_handles = 1;
    if ((error = uv_poll_init(loop, &process->printing, process->printed))) {
        uv_close((uv_handle_t *)&process->poll, on_closed);
        return error;
    }
    process->open_handles = 3;
    if ((error = spawn(loop, process, program, theirs, printing, plugin))) {
        uv_close((uv_handle_t *)&process->poll, on_closed);
        uv_close((uv_handle_t *)&process->printing, on_closed);
        uv_close((uv_handle_t *)&process->child, on_closed);
        return error;
    }
    uv_timer_init(loop, &process->deadline);
    process->deadline.data = process;
    process->open_handles++;
    uv_poll_start(&process->printing, UV_READABLE, on_printing);
    *started = process;
    return 0;
}
