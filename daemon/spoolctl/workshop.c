#include "spoolctl/workshop.h"

#include "base/log.h"

bool workshop_open(struct workshop *workshop, const char *plugins)
{
    int error = uv_loop_init(&workshop->loop);
    if (error) {
        log_error("cannot make an event loop: %s", uv_strerror(error));
        return false;
    }

    struct problem problem;
    workshop->catalog =
        layout_find(&workshop->layout, &problem)
            ? catalog_load_now(&workshop->loop, &workshop->layout, plugins, &problem)
            : NULL;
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
