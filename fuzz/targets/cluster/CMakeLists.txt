# These take the place of libuv, and of the library's connection and pool.
add_library(simulated_cluster OBJECT nats.c system.c)
target_link_libraries(simulated_cluster PRIVATE cluster harness)
spoold_fuzz_unguided(simulated_cluster)

spoold_add_fuzz_target(SOURCES dispatcher_rest.c harness.c machine_rest.c
                       USES simulated_cluster cluster)
