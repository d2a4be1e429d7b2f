spoold_add_fuzz_target(SOURCES harness.c USES harness_solver solver_strategy)
