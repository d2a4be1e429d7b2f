spoold_add_unit_test(containers SOURCES test_containers.c)
spoold_add_unit_test(text SOURCES test_text.c)
