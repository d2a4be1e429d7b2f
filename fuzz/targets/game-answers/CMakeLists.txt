spoold_add_fuzz_target(SOURCES harness.c ../../solver/generated.c USES oracle_game)
