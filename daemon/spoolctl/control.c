#include "spoolctl/control.h"

#include "base/io.h"
#include "base/log.h"
#include "spoolctl/backoff.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static bool report(const struct control *control)
{
    if (control->error)
        log_error("cannot change %s/work/" REQUESTS_FOLDER ": %s%s", control->client.path,
                  strerror(-control->error),
                  control->error == -EACCES
                      ? "; only root and the daemon's user may pause, resume and cancel"
                      : "");
    return !control->error;
}

bool control_open(struct control *control, const char *path)
{
    if (!client_open(&control->client, path))
        return false;
    control->folder = requests_open(control->client.spool);
    if (control->folder < 0)
        control->error = control->folder;
    else if (faccessat(control->folder, ".", W_OK, AT_EACCESS) != 0)
        control->error = -errno;
    return report(control);
}

void control_close(struct control *control)
{
    io_close(&control->folder);
    client_close(&control->client);
}

void control_note(struct control *control, int error)
{
    if (!control->error)
        control->error = error;
}

void control_add(struct control *control, const struct operator_request *request)
{
    control_note(control, requests_add(control->folder, request));
}

void control_remove(struct control *control, const struct operator_request *request)
{
    control_note(control, requests_remove(control->folder, request));
}

bool control_commit(struct control *control)
{
    control_note(control, requests_commit(control->client.spool, control->folder));
    return report(control);
}

enum await_end control_await(const struct control *control, const struct operator_request *request)
{
    for (struct backoff backoff = {0}; requests_exist(control->folder, request);
         backoff_sleep(&backoff)) {
        if (!client_has_daemon(&control->client))
            return AWAIT_NO_DAEMON;
        if (uv_hrtime() >= control->deadline)
            return AWAIT_TIMED_OUT;
    }
    return AWAIT_DONE;
}
