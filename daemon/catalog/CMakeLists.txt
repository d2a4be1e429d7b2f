spoold_add_module(catalog SOURCES candidates.c catalog.c known.c loader.c origin.c queues.c
                  router.c sealed_copy.c USES pool settings spool)
