spoold_add_module(catalog SOURCES catalog.c queues.c router.c USES pool settings)
