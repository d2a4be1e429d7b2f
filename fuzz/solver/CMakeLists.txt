# What the harnesses of the bundled solvers share, beyond what any plugin is held to.
add_library(harness_solver STATIC layout.c solver.c stretch.c words.c)
target_link_libraries(harness_solver PUBLIC failing_allocator harness scanner PkgConfig::jansson)
spoold_fuzz_unguided(failing_allocator harness_solver)
