add_library(oracle_domineering STATIC errors.c facts.c oracle.c positions.c recognition.c)
target_link_libraries(oracle_domineering PUBLIC harness_solver solver_domineering reference_domineering)
spoold_fuzz_unguided(oracle_domineering reference_domineering)

spoold_add_fuzz_target(SOURCES ../../solver/reader.c USES oracle_domineering)
