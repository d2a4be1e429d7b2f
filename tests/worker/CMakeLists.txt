spoold_add_unit_test(worker SOURCES test_worker.c USES catalog)
add_dependencies(test_worker spoold-worker plugin_witness)
target_compile_definitions(test_worker PRIVATE WORKER="$<TARGET_FILE:spoold-worker>"
                           PLUGINS="$<TARGET_FILE_DIR:plugin_witness>")
spoold_add_unit_test(stopwatch SOURCES test_stopwatch.c USES pool)
