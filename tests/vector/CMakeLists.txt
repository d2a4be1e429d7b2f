spoold_add_unit_test(vector SOURCES test_vector.c USES vector)
spoold_add_vector_sources(test_vector operations.c)
