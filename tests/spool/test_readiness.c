/* "Is somebody writing this file?" */
#include "spool/readiness.h"
#include "support/unit.h"

#define has_writer(...) readiness_has_writer(&(struct file_facts){__VA_ARGS__})

TEST(a_lease_has_the_last_word_on_writers)
{
    assert_true(has_writer(.writers = WRITERS_SOME, .evidence.renamed = true));
    assert_false(has_writer(.writers = WRITERS_NONE, .evidence.writing = true));
}

TEST(without_a_lease_events_tell_of_writers)
{
#define UNLEASED .writers = WRITERS_UNKNOWN
    assert_false(has_writer(UNLEASED));
    assert_true(has_writer(UNLEASED, .evidence.writing = true));
    assert_true(has_writer(UNLEASED, .evidence.created = true, .empty = true));
    assert_true(
        has_writer(UNLEASED, .evidence = {.created = true, .writing = true}, .restamped = true));
    assert_false(has_writer(UNLEASED, .evidence.created = true)); /* A hard link. */
    assert_false(has_writer(UNLEASED, .evidence.writing = true, .restamped = true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lease_has_the_last_word_on_writers),
        cmocka_unit_test(without_a_lease_events_tell_of_writers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
