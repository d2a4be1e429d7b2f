/* "Is this file ready?" */
#include "spool/readiness.h"
#include "support/unit.h"

#define assert_judged(readiness, ...) \
    assert_int_equal(readiness_judge(&(struct file_facts){__VA_ARGS__}), READINESS_##readiness)

TEST(a_lease_has_the_last_word_on_writers)
{
    assert_judged(WRITER, .writers = WRITERS_SOME, .settled = true, .evidence.renamed = true);
    assert_judged(READY, .writers = WRITERS_NONE, .settled = true, .evidence.writing = true);
}

TEST(a_file_must_hold_still)
{
    assert_judged(UNSETTLED, .writers = WRITERS_NONE);
    assert_judged(UNSETTLED, .settled = true, .changed = true);
    assert_judged(READY, .settled = true, .empty = true);
}

TEST(a_rename_spares_a_look_only_without_settle_and_without_doubt)
{
#define RENAMED .evidence.renamed = true, .no_settle = true
    assert_judged(UNSETTLED, .evidence.renamed = true);
    assert_judged(READY, RENAMED);
    assert_judged(UNSETTLED, RENAMED, .empty = true);
    assert_judged(UNSETTLED, RENAMED, .changed = true);
    assert_judged(UNSETTLED, RENAMED, .writers = WRITERS_UNKNOWN);
}

TEST(a_marked_file_waits_only_for_a_writer)
{
    assert_judged(READY, .marked = true, .empty = true, .writers = WRITERS_UNKNOWN);
    assert_judged(READY, .marked = true, .downloading = true);
    assert_judged(DOWNLOAD, .settled = true, .downloading = true);
    assert_judged(WRITER, .marked = true, .writers = WRITERS_SOME);
}

TEST(without_a_lease_events_tell_of_writers)
{
#define UNLEASED .writers = WRITERS_UNKNOWN, .settled = true
    assert_judged(READY, UNLEASED);
    assert_judged(WRITER, UNLEASED, .evidence.writing = true);
    assert_judged(WRITER, UNLEASED, .evidence.created = true, .empty = true);
    assert_judged(WRITER, UNLEASED, .evidence = {.created = true, .writing = true},
                  .restamped = true);
    assert_judged(READY, UNLEASED, .evidence.created = true); /* A hard link. */
    assert_judged(READY, UNLEASED, .evidence.writing = true, .restamped = true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lease_has_the_last_word_on_writers),
        cmocka_unit_test(a_file_must_hold_still),
        cmocka_unit_test(a_rename_spares_a_look_only_without_settle_and_without_doubt),
        cmocka_unit_test(a_marked_file_waits_only_for_a_writer),
        cmocka_unit_test(without_a_lease_events_tell_of_writers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
