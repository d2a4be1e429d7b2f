#include "spoolctl/progress.h"

#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <uv.h>

#define FIRST_DELAY 200000000 /* ns */
#define INTERVAL 100000000
#define BAR "########################"
#define ERASE_REST "\033[K"

struct progress progress_start(size_t total)
{
    const char *terminal = getenv("TERM");
    bool dumb = terminal && strcmp(terminal, "dumb") == 0;
    return (struct progress){.wanted = total > 1 && isatty(STDERR_FILENO) && !dumb,
                             .due = uv_hrtime() + FIRST_DELAY};
}

void progress_show(struct progress *progress, const char *verb, size_t done, size_t total,
                   size_t failed)
{
    if (!progress->wanted || uv_hrtime() < progress->due)
        return;
    SCOPED_BUFFER(line);
    buffer_format(&line, "[%-*.*s] %zu of %zu %s", (int)strlen(BAR),
                  (int)(done * strlen(BAR) / total), BAR, done, total, verb);
    if (failed > 0)
        buffer_format(&line, ", %zu failed", failed);

    /* A line that wraps could not be erased. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s" ERASE_REST, window.ws_col - 1, buffer_text(&line));
    progress->shown = true;
    progress->due = uv_hrtime() + INTERVAL;
}

void progress_clear(struct progress *progress)
{
    if (progress->shown)
        fputs("\r" ERASE_REST, stderr);
    progress->shown = false;
}
