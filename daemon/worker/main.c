/* spoold-worker: runs the jobs of one solver, confined, for the program that started it. */
#include "base/log.h"
#include "base/memory.h"
#include "worker/channel.h"
#include "worker/plugin.h"
#include "worker/program.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void)
{
    struct stat socket;
    if (fstat(MESSAGE_FD, &socket) != 0 || !S_ISSOCK(socket.st_mode)) {
        log_error("only spoold and spoolctl start this program");
        return 2;
    }
    struct channel *channel = channel_open();
    struct setup *setup = memory_zeroed(sizeof *setup);
    struct message_header header;
    struct cursor body = channel_receive(channel, &header);
    message_get_setup(&body, setup);
    if (header.type != MESSAGE_SETUP || !field_finished(&body)) {
        log_error("the worker did not understand its setup");
        _exit(2);
    }

    /* What is inherited goes, and what is opened from now on lies above the numbers with a role. */
    bool program = setup->program.command.size > 0;
    int first_free = program || !setup->path[0] ? PLUGIN_FD : PLUGIN_FD + 1;
    closefrom(first_free);
    for (int fd = first_free; fd <= NOTES_FD; fd++)
        dup3(STDIN_FILENO, fd, O_CLOEXEC);

    if (program)
        program_serve(channel, setup);
    plugin_serve(channel, setup);
}
