spoold_add_module(report SOURCES backlog.c cluster.c metrics.c reporter.c tally.c value.c
                  USES cluster scheduler PkgConfig::jansson)
