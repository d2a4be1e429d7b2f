#include "intake/round.h"

#include "spool/diagnose.h"

#include <errno.h>
#include <string.h>

static void scan(struct round *round, struct folders *folders)
{
    if (round->making)
        round->error = spool_make_queue(round->spool, round->queue, &round->area);

    /* Watch first: a file that comes between the two is then seen twice, not missed. */
    int in = folders_get(folders, AREA_IN);
    round->watch_id = in < 0 ? in : watch_add(round->watch, in);
    int error = listing_read(&round->listing, in);
    if (error && !round->error && error != -ENOENT) {
        round->error = error;
        round->area = AREA_IN;
    }
    error = diagnose_queue(round->spool, round->queue, &round->problem);
    if (error)
        round->error = error;
    else if (round->error)
        problem_set(&round->problem, "cannot use %s/%s: %s", spool_area_name(round->area),
                    round->queue, strerror(-round->error));
}

void round_run(struct round *round)
{
    SCOPED_FOLDERS folders = {.spool = round->spool, .queue = round->queue};
    if (round->kind == ROUND_SCAN)
        scan(round, &folders);
    for (size_t i = 0; i < round->count; i++) {
        if (round->kind == ROUND_LOOK)
            claim_look(&folders, &round->sightings[i]);
        else
            claim_take(&folders, &round->sightings[i], round->max_input, &round->claimed[i].label,
                       &round->claimed[i].input);
    }
}

void round_free(struct round *round)
{
    listing_free(&round->listing);
    free(round->sightings);
    free(round->claimed);
}
