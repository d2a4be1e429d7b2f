spoold_add_module(scheduler SOURCES job.c pace.c postponed.c scheduler.c USES catalog commit intake)
