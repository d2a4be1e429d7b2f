spoold_add_module(catalog SOURCES catalog.c known.c origin.c queues.c router.c sealed_copy.c
                  USES pool settings spool)
