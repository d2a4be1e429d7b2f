spoold_add_module(report SOURCES backlog.c metrics.c reporter.c tally.c value.c
                  USES scheduler PkgConfig::jansson)
