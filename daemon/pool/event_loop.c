#include "pool/event_loop.h"

#include "base/io.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>

#define DESCRIPTORS 8 /* More than libuv takes for a first loop. */

static bool has_descriptors(void)
{
    int spare[DESCRIPTORS], count = 0;
    while (count < DESCRIPTORS && (spare[count] = open("/", O_PATH | O_CLOEXEC)) >= 0)
        count++;
    bool enough = count == DESCRIPTORS || errno != EMFILE;
    while (count > 0)
        io_close(&spare[--count]);
    return enough;
}

bool event_loop_init(uv_loop_t *loop)
{
    int error = has_descriptors() ? uv_loop_init(loop) : UV_EMFILE;
    if (error)
        log_error("cannot make an event loop: %s%s", uv_strerror(error),
                  error == UV_EMFILE ? "; raise the limit (ulimit -n, LimitNOFILE=)" : "");
    return !error;
}
