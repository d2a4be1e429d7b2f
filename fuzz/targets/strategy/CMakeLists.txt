add_library(oracle_strategy STATIC errors.c expected.c oracle.c recognition.c source.c)
target_link_libraries(oracle_strategy PUBLIC harness_solver solver_strategy reference_strategy)
spoold_fuzz_unguided(oracle_strategy reference_strategy)

spoold_add_fuzz_target(SOURCES ../../solver/reader.c USES oracle_strategy)
