add_library(oracle_blocks STATIC errors.c expected.c oracle.c recognition.c)
target_link_libraries(oracle_blocks PUBLIC harness_solver solver_blocks reference_blocks)
spoold_fuzz_unguided(oracle_blocks reference_blocks)

spoold_add_fuzz_target(SOURCES ../../solver/reader.c USES oracle_blocks)
