spoold_add_fuzz_target(SOURCES harness.c sweep.c USES solver_blocks solver_game solver_strategy)
