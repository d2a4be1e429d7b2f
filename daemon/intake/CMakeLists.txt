spoold_add_module(intake SOURCES arrivals.c inbox.c intake.c round.c watch.c
                  USES spool PkgConfig::libuv)
