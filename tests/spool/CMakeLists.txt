spoold_add_unit_test(spool_names SOURCES test_names.c USES spool)
spoold_add_unit_test(spool_readiness SOURCES test_readiness.c USES spool)
spoold_add_unit_test(spool_arrivals SOURCES test_arrivals.c USES intake)
spoold_add_unit_test(spool_pace SOURCES test_pace.c USES scheduler)
