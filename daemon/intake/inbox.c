#include "intake/inbox.h"

#include "base/log.h"

#include <errno.h>
#include <string.h>

#define DISK_PAUSE 500 /* ms */

struct inbox *inbox_new(const char *queue)
{
    struct inbox *inbox = memory_zeroed(sizeof *inbox);
    memccpy(inbox->queue, queue, '\0', sizeof inbox->queue - 1);
    arrivals_init(&inbox->arrivals);
    return inbox;
}

void inbox_free(struct inbox *inbox)
{
    arrivals_free(&inbox->arrivals);
    free(inbox);
}

void inbox_notice(struct inbox *inbox, const char *ignore, const char *name, enum sign sign)
{
    bool known = arrivals_knows(&inbox->arrivals, name);
    if (!known && names_ignored(ignore, name)) {
        downloads_note(&inbox->arrivals.downloads, name);
        return;
    }
    inbox->noticed += !known;
    arrivals_notice(&inbox->arrivals, name, sign);
}

static void plan_look(struct arrivals *arrivals, int64_t now, struct round *round)
{
    round->kind = ROUND_LOOK;
    round->sightings =
        memory_resize(NULL, arrivals->counts[ARRIVAL_UNSEEN], sizeof(struct sighting));
    for (struct arrival *arrival; (arrival = arrivals_next_unseen(arrivals));)
        round->sightings[round->count++] = arrivals_begin(arrivals, arrival, now);
}

static void plan_claim(struct arrivals *arrivals, struct appetite appetite, int64_t now,
                       struct round *round)
{
    size_t most = arrivals->ready.count < appetite.most ? arrivals->ready.count + 1 : appetite.most;
    round->kind = ROUND_CLAIM;
    round->max_input = appetite.max_input;
    round->sightings = memory_resize(NULL, most, sizeof *round->sightings);
    round->claimed = memory_resize(NULL, most, sizeof *round->claimed);

    uint64_t bytes = 0;
    for (struct arrival *arrival;
         round->count < most && (arrival = arrivals_next_ready(arrivals));) {
        bytes += arrival->stamp.size;
        if (round->count >= appetite.least && bytes > appetite.bytes)
            break;
        round->sightings[round->count++] = arrivals_begin(arrivals, arrival, now);
    }
}

static bool can_claim(const struct inbox *inbox, struct appetite appetite, int64_t now)
{
    const struct arrivals *arrivals = &inbox->arrivals;
    const struct arrival *next = arrivals_next_ready(arrivals);
    if (!next || now < inbox->pause_until || appetite.most == 0 ||
        (appetite.least == 0 && next->stamp.size > appetite.bytes))
        return false;
    /* An unseen file may be the oldest; but a stream of new files must not stop all claims. */
    return !arrivals_next_unseen(arrivals) || inbox->just_looked || arrivals->ready.count == 0;
}

bool inbox_plan(struct inbox *inbox, struct appetite appetite, bool may_scan, int64_t now,
                struct round *round)
{
    if (inbox->wants_scan && may_scan) {
        round->kind = ROUND_SCAN;
        round->making = inbox->wants_making;
        inbox->wants_scan = inbox->wants_making = false;
    } else if (can_claim(inbox, appetite, now)) {
        plan_claim(&inbox->arrivals, appetite, now, round);
    } else if (arrivals_next_unseen(&inbox->arrivals)) {
        plan_look(&inbox->arrivals, now, round);
    } else {
        return false;
    }
    round->queue = inbox->queue;
    inbox->just_looked = round->kind == ROUND_LOOK;
    return true;
}

static void learn_scan(struct inbox *inbox, const char *ignore, const struct round *round)
{
    if (round->error && round->error != inbox->error)
        log_error("%s", round->problem.text);
    inbox->error = round->error;
    if (!round->error)
        downloads_clear(&inbox->arrivals.downloads);
    for (size_t i = 0; i < round->listing.count; i++) {
        const char *name = listing_name(&round->listing, i);
        if (!round->listing.entries[i].is_folder && !arrivals_confirm(&inbox->arrivals, name))
            inbox_notice(inbox, ignore, name, SIGN_LISTED);
    }
    if (!round->error)
        arrivals_doubt_others(&inbox->arrivals);
}

/* These befall every file alike, so they are reported once and stop the whole folder for a while.
 */
static bool is_disk_error(int error)
{
    return error == -ENOSPC || error == -EDQUOT || error == -EROFS;
}

static void learn_claims(struct inbox *inbox, const struct round *round, int64_t now)
{
    bool was_paused = inbox->pause_until > 0;
    inbox->pause_until = 0;
    for (const struct sighting *sighting = round->sightings;
         sighting < round->sightings + round->count; sighting++) {
        bool disk = sighting->finding == FINDING_STUCK && is_disk_error(sighting->error);
        /* A stuck file stays known, so its name is still there after this call. */
        bool news = arrivals_claimed(&inbox->arrivals, sighting, now);
        if (news && !(disk && was_paused))
            log_error("cannot take in/%s%s%s: %s; it stays there, and will be tried again",
                      inbox->queue, inbox->queue[0] ? "/" : "", sighting->name,
                      strerror(-sighting->error));
        if (disk)
            inbox->pause_until = now + DISK_PAUSE;
        was_paused |= disk;
    }
}

void inbox_learn(struct inbox *inbox, const char *ignore, const struct round *round, int64_t now)
{
    if (round->kind == ROUND_SCAN)
        learn_scan(inbox, ignore, round);
    else if (round->kind == ROUND_CLAIM)
        learn_claims(inbox, round, now);
    else
        for (size_t i = 0; i < round->count; i++)
            arrivals_looked(&inbox->arrivals, &round->sightings[i], now);
}
