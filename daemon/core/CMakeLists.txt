spoold_add_module(core SOURCES control.c core.c job.c policy.c queue.c reason.c retention.c
                               snapshot.c scan.c USES catalog)
