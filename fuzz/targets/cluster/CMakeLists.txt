# These sources take the place of libuv, and of the library's connection and pool.
spoold_add_fuzz_target(SOURCES dispatcher_rest.c harness.c machine_rest.c nats.c system.c USES cluster)
