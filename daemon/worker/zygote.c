#include "worker/zygote.h"

#include "base/io.h"
#include "base/memory.h"
#include "worker/supervisor.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The supervisor may end the worker in place of an answer. */
static void send_event(enum event event, int value)
{
    TEMP_FAILURE_RETRY(prctl(CALLS_EVENT, event, value));
}

/* Anything but one whole message goes on as a header of zeros, which the daemon calls garbage. */
static void forward_answer(struct channel *channel, int answer, off_t size)
{
    char start[MESSAGE_HEADER_SIZE];
    struct message_header header;
    bool whole = io_read_at(answer, start, sizeof start, 0) == sizeof start &&
                 message_get_header(start, &header) && header.type != MESSAGE_STARTED &&
                 header.size == (uint64_t)size - sizeof start;
    send_event(EVENT_JOB_ENDED, !whole || header.type == MESSAGE_FAILURE);
    if (!whole) {
        channel_send_more(channel, (char[MESSAGE_HEADER_SIZE]){0}, MESSAGE_HEADER_SIZE);
        return;
    }
    for (off_t sent = 0; sent < size;)
        if (TEMP_FAILURE_RETRY(sendfile(MESSAGE_FD, answer, &sent, (size_t)(size - sent))) <= 0)
            _exit(0);
}

static void run_job(struct server *server)
{
    SCOPED_FD answer = memfd_create("answer", MFD_CLOEXEC);
    pid_t job = answer < 0 ? -1 : fork();
    if (job < 0)
        send_event(EVENT_NO_FORK, errno);
    if (job == 0) {
        server->answer_file = answer;
        server_answer(server);
        _exit(0);
    }
    int status = 0;
    struct stat file;
    TEMP_FAILURE_RETRY(waitpid(job, &status, 0));
    if (status != 0 || fstat(answer, &file) != 0 || file.st_size == 0) {
        send_event(EVENT_JOB_DIED, status);
        _exit(2);
    }
    forward_answer(server->channel, answer, file.st_size);
}

void zygote_serve(struct server *server)
{
    /* A copy shares the place that it reads at, in each file that a constructor has left open. */
    off_t offsets[64];
    for (int fd = 0; fd < (int)COUNT_OF(offsets); fd++)
        offsets[fd] = fd > NOTES_FD ? lseek(fd, 0, SEEK_CUR) : -1;
    signal(SIGCHLD, SIG_DFL);
    send_event(EVENT_JOB_ENDED, 0); /* The first job finds the scratch folder as the others do. */

    server->channel->exact = true;
    for (;;) {
        enum message_type type = channel_peek(server->channel);
        if (type == MESSAGE_OPTIONS || type == MESSAGE_TRIM) {
            server_answer(server);
            continue;
        }
        run_job(server);
        for (int fd = 0; fd < (int)COUNT_OF(offsets); fd++)
            if (offsets[fd] >= 0)
                lseek(fd, offsets[fd], SEEK_SET);
    }
}
