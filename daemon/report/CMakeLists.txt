spoold_add_module(report SOURCES cluster.c metrics.c queues.c reporter.c successes.c value.c
                  USES cluster core PkgConfig::jansson)
