# The spool's own sources once more, with their system calls sent to the simulated disk.
get_target_property(sources spool SOURCES)
list(REMOVE_ITEM sources dirty.c)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/daemon/spool/)
add_library(simulated_spool OBJECT ${sources} ${PROJECT_SOURCE_DIR}/daemon/base/io.c
                                   ${PROJECT_SOURCE_DIR}/daemon/host/payload.c
                                   ${PROJECT_SOURCE_DIR}/daemon/pool/task.c)
target_compile_options(simulated_spool PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/redirect.h)
target_link_libraries(simulated_spool PRIVATE host PkgConfig::nettle)
set_target_properties(simulated_spool PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(simulation OBJECT audit.c batches.c calls.c configs.c controls.c disk.c executors.c
                              expiries.c ledger.c lines.c loop.c operators.c people.c places.c
                              reports.c scans.c schedule.c status.c steps.c story.c waits.c)
target_link_libraries(simulation PRIVATE core harness)
foreach(step # See watch.h.
    control_apply control_begin_scan control_end_scan job_begin_check job_call_done job_cancel
    job_end_check job_end_commit job_event job_reconsider job_wake policy_next_to_complete
    policy_next_to_run queue_place queue_remove retention_begin_step retention_end_step scan_begin
    scan_end)
  target_link_options(simulation INTERFACE LINKER:--wrap=${step})
endforeach()
spoold_fuzz_unguided(simulation)
if(SPOOLD_FUZZ_BUILD STREQUAL "libfuzzer")
  # No choice is a constant to be guessed, so tracing comparisons would only cost time.
  target_compile_options(simulated_spool PRIVATE -fno-sanitize-coverage=trace-cmp)
  target_compile_options(core PRIVATE -fno-sanitize-coverage=trace-cmp)
endif()

spoold_add_fuzz_target(SOURCES harness.c USES simulation simulated_spool core)

if(NOT SPOOLD_FUZZ_BUILD)
  add_test(NAME fuzz.daemon-plant COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/plant --check)
endif()
