spoold_add_module(core SOURCES core.c job.c policy.c queue.c reason.c snapshot.c scan.c USES catalog)
