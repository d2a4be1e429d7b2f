/* Whose turn it is, from signs and sightings alone. */
#include "intake/arrivals.h"
#include "support/random.h"
#include "support/unit.h"

#include <errno.h>

#define SETTLE 1000
#define LONGEST_DELAY 5000

static int set_up(void **state)
{
    struct arrivals *arrivals = *state = memory_zeroed(sizeof *arrivals);
    arrivals_init(arrivals);
    arrivals->settle = SETTLE;
    arrivals->longest_delay = LONGEST_DELAY;
    return 0;
}

static int tear_down(void **state)
{
    arrivals_free(*state);
    free(*state);
    return 0;
}

static void look(struct arrivals *arrivals, int64_t modified, int64_t now)
{
    struct sighting sighting = arrivals_begin(arrivals, arrivals_next_unseen(arrivals), now);
    sighting.finding = FINDING_UNSETTLED;
    sighting.stamp = (struct stamp){.size = 1, .modified = modified, .changed = 1};
    arrivals_looked(arrivals, &sighting, now);
}

static void arrive(struct arrivals *arrivals, const char *name, enum sign sign, int64_t modified)
{
    arrivals_notice(arrivals, name, sign);
    look(arrivals, modified, 0);
}

static struct sighting begin_claim(struct arrivals *arrivals, const char *name, int64_t now)
{
    arrivals_wake(arrivals, now);
    assert_non_null(arrivals_next_ready(arrivals));
    struct sighting sighting = arrivals_begin(arrivals, arrivals_next_ready(arrivals), now);
    assert_string_equal(sighting.name, name);
    return sighting;
}

/* Returns whether the claim was told that the file had settled. */
static bool claim(struct arrivals *arrivals, const char *name, enum finding finding, int64_t now)
{
    struct sighting sighting = begin_claim(arrivals, name, now);
    sighting.finding = finding;
    arrivals_claimed(arrivals, &sighting, now);
    return sighting.settled;
}

static void only_a_marked_file_need_not_settle(void **state)
{
    arrive(*state, "copied", SIGN_CREATED, 1);
    arrive(*state, "renamed", SIGN_RENAMED, 2);
    arrivals_notice(*state, "marked", SIGN_LISTED);
    struct sighting sighting = arrivals_begin(*state, arrivals_next_unseen(*state), 0);
    sighting.finding = FINDING_UNSETTLED;
    sighting.marked = true;
    arrivals_looked(*state, &sighting, 0);
    assert_false(claim(*state, "marked", FINDING_TAKEN, 0));
    assert_int_equal(arrivals_wake(*state, SETTLE - 1), SETTLE);
    assert_null(arrivals_next_ready(*state));
    assert_true(claim(*state, "copied", FINDING_TAKEN, SETTLE));
    assert_true(claim(*state, "renamed", FINDING_TAKEN, SETTLE));
}

static void the_oldest_goes_first(void **state)
{
    arrive(*state, "second", SIGN_LISTED, 20);
    arrive(*state, "third", SIGN_RENAMED, 30);
    arrive(*state, "first", SIGN_LISTED, 10);
    claim(*state, "first", FINDING_TAKEN, SETTLE);
    claim(*state, "second", FINDING_TAKEN, SETTLE);
    claim(*state, "third", FINDING_TAKEN, SETTLE);
}

static void settling_starts_when_the_writer_has_gone(void **state)
{
    arrive(*state, "a", SIGN_LISTED, 1);
    claim(*state, "a", FINDING_WRITER, SETTLE);
    assert_false(claim(*state, "a", FINDING_UNSETTLED, 9000));
    assert_int_equal(arrivals_wake(*state, 9000), 9000 + SETTLE);
}

static void a_name_waits_for_its_earlier_job(void **state)
{
    arrive(*state, "a", SIGN_RENAMED, 1);
    claim(*state, "a", FINDING_TAKEN, SETTLE);
    arrivals_notice(*state, "a", SIGN_RENAMED);
    assert_null(arrivals_next_ready(*state));
    look(*state, 2, 0);
    assert_null(arrivals_next_ready(*state));
    arrivals_release(*state, "a");
    claim(*state, "a", FINDING_TAKEN, SETTLE);
}

static void a_file_that_comes_during_the_claim_of_its_name_is_not_forgotten(void **state)
{
    arrive(*state, "a", SIGN_RENAMED, 1);
    struct sighting sighting = begin_claim(*state, "a", SETTLE);
    arrivals_notice(*state, "a", SIGN_RENAMED);
    sighting.finding = FINDING_TAKEN;
    arrivals_claimed(*state, &sighting, 0);
    assert_true(arrivals_knows(*state, "a"));
}

static void a_stuck_file_is_news_once_and_tried_ever_more_seldom(void **state)
{
    arrive(*state, "a", SIGN_RENAMED, 1);
    int64_t now = SETTLE, delay = 0;
    for (int i = 0; i < 20; i++) {
        struct sighting sighting = begin_claim(*state, "a", now += delay);
        sighting.finding = FINDING_STUCK;
        sighting.error = -EPERM;
        assert_int_equal(arrivals_claimed(*state, &sighting, now), i == 0);
        delay = arrivals_wake(*state, now) - now;
    }
    assert_int_equal(delay, LONGEST_DELAY);
}

static void after_an_overflow_no_rename_is_believed(void **state)
{
    arrive(*state, "a", SIGN_RENAMED, 1);
    arrivals_doubt_signs(*state);
    assert_false(begin_claim(*state, "a", SETTLE).evidence.renamed);
}

static void assert_counts_agree(const struct arrivals *arrivals)
{
    size_t counts[COUNT_OF(arrivals->counts)] = {0}, obstructed = 0, settling = 0;
    for (struct table_node *entry = NULL; (entry = table_next(&arrivals->table, entry));) {
        const struct arrival *arrival = CONTAINER_OF(entry, struct arrival, entry);
        counts[arrival->state]++;
        obstructed += arrival->obstacle != OBSTACLE_NONE;
        settling += arrival->state == ARRIVAL_WAITING && arrival->obstacle == OBSTACLE_NONE;
    }
    assert_memory_equal(counts, arrivals->counts, sizeof counts);
    assert_int_equal(obstructed, arrivals->obstructed);
    assert_int_equal(settling, arrivals->settling);
}

static void in_any_order_of_events_a_name_has_one_job_and_the_counts_agree(void **state)
{
    struct arrivals *arrivals = *state;
    struct random random = {1};
    bool held[8] = {0};
    for (int64_t now = 0; now < 5000000; now += 100) {
        uint32_t which = random_below(&random, COUNT_OF(held)), deed = random_below(&random, 4);
        const char name[] = {(char)('a' + which), '\0'};
        arrivals_wake(arrivals, now);
        struct arrival *ready = arrivals_next_ready(arrivals);
        if (deed == 0) {
            arrivals_notice(arrivals, name, (enum sign)random_below(&random, SIGN_TOUCHED + 1));
        } else if (deed == 1 && arrivals_next_unseen(arrivals)) {
            look(arrivals, now, now);
        } else if (deed == 2 && ready) {
            enum finding finding = (enum finding)random_below(&random, FINDING_TAKEN + 1);
            assert_false(held[ready->name[0] - 'a']);
            held[ready->name[0] - 'a'] = finding == FINDING_TAKEN;
            claim(arrivals, ready->name, finding, now);
        } else if (held[which]) {
            held[which] = false;
            arrivals_release(arrivals, name);
        }
        assert_counts_agree(arrivals);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(only_a_marked_file_need_not_settle, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_oldest_goes_first, set_up, tear_down),
        cmocka_unit_test_setup_teardown(settling_starts_when_the_writer_has_gone, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_name_waits_for_its_earlier_job, set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            a_file_that_comes_during_the_claim_of_its_name_is_not_forgotten, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_stuck_file_is_news_once_and_tried_ever_more_seldom,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(after_an_overflow_no_rename_is_believed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            in_any_order_of_events_a_name_has_one_job_and_the_counts_agree, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
