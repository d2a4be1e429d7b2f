# What the harnesses of the bundled solvers share, beyond what any plugin is held to.
add_library(harness_solver STATIC layout.c scarcity.c solver.c stretch.c words.c)
target_link_libraries(harness_solver PUBLIC harness scanner PkgConfig::jansson)
target_include_directories(harness_solver PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_options(harness_solver INTERFACE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
spoold_fuzz_unguided(harness_solver)
