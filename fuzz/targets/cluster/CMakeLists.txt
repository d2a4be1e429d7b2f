# network.c and harness.c take the place of the library's broker and pool.
spoold_add_fuzz_target(SOURCES harness.c network.c USES cluster)
