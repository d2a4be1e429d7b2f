#include "spoolctl/workshop.h"

#include "base/log.h"

#include <fcntl.h>
#include <unistd.h>

/* A descriptor of ours must not be taken for a standard one that was closed. Each stand-in is open
 * the wrong way round, so using it fails as it would have. */
static void fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static struct catalog *load(struct workshop *workshop, const char *plugins, const char *solver,
                            struct problem *problem)
{
    if (!layout_find(&workshop->layout, problem))
        return NULL;
    struct catalog *catalog =
        solver && !plugins ? catalog_load_bundled_now(&workshop->loop, &workshop->layout, solver)
                           : NULL;
    return catalog ? catalog
                   : catalog_load_now(&workshop->loop, &workshop->layout, plugins, problem);
}

bool workshop_open(struct workshop *workshop, const char *plugins, const char *solver)
{
    fill_standard_descriptors();
    int error = uv_loop_init(&workshop->loop);
    if (error) {
        log_error("cannot make an event loop: %s", uv_strerror(error));
        return false;
    }

    struct problem problem;
    workshop->catalog = load(workshop, plugins, solver, &problem);
    if (!workshop->catalog) {
        log_error("%s", problem.text);
        workshop_close(workshop);
        return false;
    }
    for (size_t i = 0; i < workshop->catalog->complaint_count; i++)
        log_warning("%s", workshop->catalog->complaints[i].text);
    return true;
}

void workshop_close(struct workshop *workshop)
{
    catalog_free(workshop->catalog);
    uv_loop_close(&workshop->loop);
}
