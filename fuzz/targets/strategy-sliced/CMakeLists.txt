spoold_add_fuzz_target(SOURCES harness.c USES solver_strategy)
