spoold_add_module(pool SOURCES blame.c capture.c event_loop.c layout.c local.c pool.c process.c
                  request.c solver.c solver_config.c stopwatch.c task.c worker.c
                  USES wire PkgConfig::libuv)
target_compile_definitions(pool PRIVATE PRIVATE_DIR="${SPOOLD_PRIVATE_DIR}")
