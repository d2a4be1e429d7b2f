#include "worker/program.h"

#include "base/io.h"
#include "base/memory.h"
#include "host/ownership.h"
#include "worker/invocation.h"
#include "worker/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PIECE ((size_t)256 << 10)     /* A result that fills this goes into a file. */
#define WRITE_BEHIND ((off_t)8 << 20) /* So that the disk works while the program does. */
#define LARGE_PIPE (1 << 20)
#define ERRORS_SHOWN 800 /* bytes */

enum { INPUT, OUTPUT, ERRORS, STREAMS };

struct job {
    struct supervisor *supervisor;
    struct channel *channel;
    uint64_t serial;
    struct invocation invocation;
    struct pollfd pipes[STREAMS]; /* Our ends, each -1 once closed. */

    int input;
    off_t input_size, fed;

    char *piece; /* The result's last `held` bytes. The `written` ones before them are in `file`. */
    size_t held;
    off_t written;
    int file;

    struct buffer errors; /* The end of its standard error. */
};

static _Noreturn void postpone(const struct job *job, const char *failed_to, int error)
{
    supervisor_quit(job->supervisor, VERDICT_POSTPONED, "cannot %s: %s", failed_to,
                    strerror(error));
}

/* Returns whether there is more, and `to` is still open. */
static bool feed(struct job *job, int to)
{
    ssize_t count = sendfile(to, job->input, &job->fed, (size_t)(job->input_size - job->fed));
    if (count == 0 && job->fed < job->input_size)
        supervisor_quit(job->supervisor, VERDICT_POSTPONED,
                        "cannot read the input: it has become shorter");
    if (count < 0 && errno != EAGAIN && errno != EPIPE)
        postpone(job, "copy the input", errno);
    return (count >= 0 || errno == EAGAIN) && job->fed < job->input_size;
}

static void copy_input(struct job *job)
{
    SCOPED_FD copy = open(job->invocation.in, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (copy < 0)
        postpone(job, "copy the input", errno);
    while (feed(job, copy))
        continue;
}

/* In the spool, the file can become the result without being copied again. */
static void write_piece(struct job *job)
{
    const int flags = O_TMPFILE | O_RDWR | O_CLOEXEC;
    const struct supervisor *supervisor = job->supervisor;
    if (job->file < 0 && (job->file = open(supervisor->setup->results, flags, 0640)) < 0 &&
        (job->file = openat(supervisor->scratch.root, ".", flags | O_EXCL, 0600)) < 0)
        postpone(job, "keep the result", errno);
    int error = io_write(job->file, job->piece, job->held);
    if (error)
        postpone(job, "keep the result", -error);
    job->written += (off_t)job->held;
    job->held = 0;
    if (job->written % WRITE_BEHIND == 0 && supervisor->setup->results[0])
        sync_file_range(job->file, job->written - WRITE_BEHIND, WRITE_BEHIND,
                        SYNC_FILE_RANGE_WRITE);
}

/* These two return false at the end. */
static bool collect_result(struct job *job, int from)
{
    if (job->held == PIECE)
        write_piece(job);
    ssize_t count = read(from, job->piece + job->held, PIECE - job->held);
    if (count < 0)
        postpone(job, "read the result", errno);
    job->held += (size_t)count;
    if ((uint64_t)job->written + job->held <= job->supervisor->setup->max_output)
        return count > 0;
    job->supervisor->verdict = VERDICT_OUTPUT_TOO_LARGE;
    return false;
}

static bool collect_errors(struct job *job, int from)
{
    enum { KEPT = 16 << 10 };
    struct buffer *errors = &job->errors;
    if (errors->size > KEPT)
        buffer_drop_front(errors, errors->size - KEPT);
    ssize_t count = read(from, buffer_room(errors, KEPT), KEPT);
    errors->size += (size_t)MAX(count, 0);
    return count > 0;
}

static void serve_pipe(struct job *job, int stream)
{
    int *fd = &job->pipes[stream].fd;
    bool more;
    if (stream == INPUT)
        more = feed(job, *fd);
    else
        more = stream == OUTPUT ? collect_result(job, *fd) : collect_errors(job, *fd);
    if (!more)
        io_close(fd);
}

static _Noreturn void execute(const struct job *job)
{
    char **arguments = job->invocation.arguments;
    close(MESSAGE_FD);
    umask(S_IWGRP | S_IWOTH);
    if (chdir(job->supervisor->scratch.paths[SCRATCH_HOME]) == 0)
        execve(arguments[0], arguments, job->invocation.environment);
    const char *cause = strerrordesc_np(errno); /* The limits may leave no memory to allocate. */
    _exit(io_write(NOTES_FD, cause, strlen(cause)) ? 2 : 1);
}

/* With {out}, standard output is more of standard error. */
static void start(struct job *job)
{
    int theirs[STREAMS];
    for (int stream = 0; stream < STREAMS; stream++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0)
            postpone(job, "make a pipe", errno);
        theirs[stream] = stream == INPUT ? ends[0] : ends[1];
        job->pipes[stream] = stream == INPUT ? (struct pollfd){.fd = ends[1], .events = POLLOUT}
                                             : (struct pollfd){.fd = ends[0], .events = POLLIN};
        if (job->input_size > LARGE_PIPE && stream != ERRORS)
            fcntl(ends[0], F_SETPIPE_SZ, LARGE_PIPE); /* Only a hint. */
    }
    fcntl(job->pipes[INPUT].fd, F_SETFL, O_NONBLOCK);
    serve_pipe(job, INPUT);
    const int standard[] = {theirs[INPUT], theirs[job->invocation.uses_out ? ERRORS : OUTPUT],
                            theirs[ERRORS]};
    if (supervisor_fork(job->supervisor, standard))
        execute(job);
    for (int stream = 0; stream < STREAMS; stream++)
        close(theirs[stream]);
}

/* Once its group is gone nothing holds the pipes open, and nothing can change {out}. */
static void run(struct job *job)
{
    struct supervisor *supervisor = job->supervisor;
    start(job);
    while (supervisor->verdict == VERDICT_SOLVED &&
           supervisor_wait(supervisor, job->pipes, STREAMS))
        for (int stream = 0; stream < STREAMS; stream++)
            if (job->pipes[stream].revents)
                serve_pipe(job, stream);
    supervisor_reap(supervisor);

    io_close(&job->pipes[INPUT].fd);
    for (int stream = OUTPUT; stream < STREAMS; stream++)
        while (job->pipes[stream].fd >= 0)
            serve_pipe(job, stream);
}

/* Returns whether there is such a file. */
static bool collect_out(struct job *job)
{
    SCOPED_FD found = open(job->invocation.out, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (found < 0 || fstat(found, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if ((uint64_t)status.st_size > job->supervisor->setup->max_output)
        job->supervisor->verdict = VERDICT_OUTPUT_TOO_LARGE;
    if (job->supervisor->verdict != VERDICT_SOLVED || job->supervisor->status != 0)
        return true;
    chmod(io_path(found).text, S_IRUSR);
    SCOPED_FD file = open(io_path(found).text, O_RDONLY | O_CLOEXEC);
    while (collect_result(job, file))
        continue;
    return true;
}

static void add_errors(struct diagnostic *diagnostic, struct buffer *errors)
{
    char *start = buffer_text(errors), *end = start + errors->size;
    for (char *next = start; next < end; next++)
        if (*next == '\0')
            *next = ' ';
    while (end > start && strchr(" \r\n", end[-1]))
        *--end = '\0';
    bool cut = end - start > ERRORS_SHOWN;
    if (cut)
        start = end - ERRORS_SHOWN;
    for (int step = 0; cut && step < 3 && (*start & 0xc0) == 0x80; step++)
        start++; /* To the start of a character. */
    size_t size = strlen(diagnostic->message);
    if (end > start)
        snprintf(diagnostic->message + size, sizeof diagnostic->message - size, ": %s%s",
                 cut ? "..." : "", start);
}

static enum verdict find_verdict(struct job *job)
{
    struct supervisor *supervisor = job->supervisor;
    struct diagnostic *diagnostic = &supervisor->diagnostic;
    int status = supervisor->status;
    if (supervisor->note[0]) {
        diagnostic_set(diagnostic, "cannot run %s: %s", job->invocation.arguments[0],
                       supervisor->note);
        supervisor->note[0] = '\0';
        supervisor_quit(supervisor, VERDICT_POSTPONED, "%s", diagnostic->message);
    }
    bool has_result = !job->invocation.uses_out || collect_out(job);
    if (supervisor->verdict != VERDICT_SOLVED || (status == 0 && has_result))
        return supervisor->verdict;

    if (scratch_disk_full(&supervisor->scratch))
        postpone(job, "write in the scratch folder", ENOSPC);
    if (WIFSIGNALED(status))
        diagnostic_set_death(diagnostic, status);
    else
        diagnostic_set(diagnostic, "%.100s exited with status %d%s",
                       basename(job->invocation.arguments[0]), WEXITSTATUS(status),
                       status == 0 ? ", and left no file at {out}" : "");
    add_errors(diagnostic, &job->errors);
    return WIFSIGNALED(status) ? VERDICT_CRASHED : VERDICT_BAD_INPUT;
}

static void reply(struct job *job, enum verdict verdict)
{
    SCOPED_BUFFER(body);
    struct message_header header = {MESSAGE_FAILURE, job->serial, 0};
    if (verdict != VERDICT_SOLVED) {
        io_close(&job->file);
        message_put_failure(&body, verdict, &job->supervisor->diagnostic);
    } else if (job->file >= 0) {
        write_piece(job);
        header.type = MESSAGE_RESULT_FILE;
        field_put_number(&body, (uint64_t)job->written);
    } else {
        header.type = MESSAGE_RESULT;
        buffer_add(&body, job->piece, job->held);
    }
    /* For `spoolctl solve`, which shows what a worker prints. */
    if (verdict == VERDICT_SOLVED && job->errors.size > 0)
        fwrite(job->errors.data, 1, job->errors.size, stderr);
    header.size = body.size;
    channel_send(job->channel, header, body.data, body.size, job->file);
}

/* A small input goes into a file in memory, so that every input is fed in the same way. */
static void open_input(struct job *job, bool large, struct cursor *body)
{
    if (large) {
        job->input = io_take(&job->channel->file);
        job->input_size = (off_t)field_get_number(body, SSIZE_MAX);
        return;
    }
    job->input = memfd_create("input", MFD_CLOEXEC);
    job->input_size = (off_t)body->size;
    int error = job->input < 0 ? -errno : io_write(job->input, body->data, body->size);
    if (error)
        postpone(job, "copy the input", -error);
}

static void serve_job(struct job *job, bool large, struct cursor *body, const char *name)
{
    struct supervisor *supervisor = job->supervisor;
    if (supervisor->scratch.root < 0)
        postpone(job, "make a scratch folder", -supervisor->scratch.root);
    open_input(job, large, body);
    job->invocation = invocation_make(&supervisor->setup->program, &supervisor->scratch, name);
    if (job->invocation.uses_in)
        copy_input(job);
    if (large)
        channel_send(job->channel, (struct message_header){MESSAGE_STARTED, job->serial, 0}, "", 0,
                     -1);

    run(job);
    enum verdict verdict = find_verdict(job);
    if (!scratch_clear(&supervisor->scratch))
        postpone(job, "empty the scratch folder", errno);
    reply(job, verdict);

    invocation_free(&job->invocation);
    buffer_free(&job->errors);
    io_close(&job->input);
    io_close(&job->file);
}

static bool check_executable(const char *path, struct problem *problem)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return problem_set(problem, "%s", strerror(errno));
    return S_ISREG(status.st_mode) || problem_set(problem, "it is not a regular file");
}

/* For a missing interpreter, exec would say that the script does not exist. */
static bool check_program(const char *path, struct problem *problem)
{
    if (!check_executable(path, problem) || !ownership_check(path, problem))
        return false;
    char line[256] = "";
    SCOPED_FD file = open(path, O_RDONLY | O_CLOEXEC);
    if (io_read_at(file, line, sizeof line - 1, 0) < 2 || strncmp(line, "#!", 2) != 0)
        return true;
    char *interpreter = line + 2 + strspn(line + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return check_executable(interpreter, problem) ||
           problem_prefix(problem, "its interpreter %s", interpreter);
}

static struct supervisor *start_supervisor(struct channel *channel, const struct setup *setup)
{
    struct problem problem;
    struct words readable = setup->program.read;
    bool usable =
        check_program(setup->path, &problem) && words_add(&readable, setup->path, &problem);
    struct supervisor *supervisor = memory_zeroed(sizeof *supervisor);
    supervisor_open(supervisor, setup, FILTER_PROGRAM, &readable);
    if (!usable)
        supervisor_quit(supervisor, VERDICT_REFUSED, "%s", problem.text);

    SCOPED_BUFFER(body);
    struct greeting *greeting = memory_zeroed(sizeof *greeting);
    *greeting = (struct greeting){.manifest = {.name = "program"}, .has_landlock = true};
    message_put_greeting(&body, greeting);
    free(greeting);
    channel->scratch = &supervisor->scratch;
    channel_send(channel, (struct message_header){MESSAGE_READY, 0, body.size}, body.data,
                 body.size, -1);
    return supervisor;
}

void program_serve(struct channel *channel, const struct setup *setup)
{
    struct supervisor *supervisor = start_supervisor(channel, setup);
    char *piece = memory_zeroed(PIECE), name[PATH_MAX] = "";
    for (;;) {
        struct message_header request;
        struct cursor body = channel_receive(channel, &request);
        struct job job = {supervisor, channel, request.serial, .piece = piece, .file = -1};
        if (request.type == MESSAGE_NAME)
            field_get_text(&body, name, sizeof name);
        else if (request.type == MESSAGE_SOLVE || request.type == MESSAGE_SOLVE_FILE)
            serve_job(&job, request.type == MESSAGE_SOLVE_FILE, &body, name);
    }
}
