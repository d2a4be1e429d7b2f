add_executable(spoolctl client.c failures.c interrupt.c main.c overview.c backoff.c progress.c
                        results.c retry.c solve.c solvers.c source.c status.c submit.c
                        check.c generate.c run.c runner.c unconfined.c writers.c
                        health.c outputs.c reasons.c solve_tree.c tree.c user_path.c
                        cancel.c control.c log.c pause.c)
target_link_libraries(spoolctl PRIVATE catalog cli grade report)
set_target_properties(spoolctl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(spoolctl spoold-worker)
install(TARGETS spoolctl DESTINATION bin)
