add_library(oracle_game STATIC errors.c oracle.c recognition.c)
target_link_libraries(oracle_game PUBLIC harness_solver solver_game reference_game)
spoold_fuzz_unguided(oracle_game reference_game)

spoold_add_fuzz_target(SOURCES ../../solver/reader.c USES oracle_game)
