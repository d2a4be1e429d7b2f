spoold_add_unit_test(spool_names SOURCES test_names.c USES spool)
spoold_add_unit_test(spool_readiness SOURCES test_readiness.c USES spool)
spoold_add_unit_test(spool_expiry SOURCES test_expiry.c USES spool)
