spoold_add_unit_test(wire SOURCES test_replies.c USES wire)
