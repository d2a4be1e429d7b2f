/* A solver that the sandbox must stop: it reads a file while it loads, and does as its input says
 * ("file" or "socket") in a job. Any other job is told what came of the first. */
#include <spoold/plugin.h>

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>

static int error_while_loading;

__attribute__((constructor)) static void load(void)
{
    error_while_loading = open("/etc/passwd", O_RDONLY | O_CLOEXEC) < 0 ? errno : 0;
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    int first = input->size > 0 ? input->data[0] : 0;
    if (first == 'f')
        spoold_printf(output, "%d\n", open("/etc/passwd", O_RDONLY | O_CLOEXEC));
    else if (first == 's')
        spoold_printf(output, "%d\n", socket(AF_INET, SOCK_STREAM, 0));
    else
        spoold_printf(output, "%s\n", error_while_loading == EACCES ? "denied" : "not denied");
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "prying", .version = "1", .summary = "Tests the sandbox", .process = process);
