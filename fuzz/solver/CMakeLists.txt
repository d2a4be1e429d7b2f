# What the harnesses of the bundled solvers share, beyond what any plugin is held to.
add_library(harness_solver STATIC layout.c mistake.c recognition.c refusal.c solver.c stretch.c
            words.c)
target_link_libraries(harness_solver PUBLIC failing_allocator harness_work scanner PkgConfig::jansson)
spoold_fuzz_unguided(failing_allocator harness_solver)

add_library(harness_work STATIC work.c)
target_link_libraries(harness_work PUBLIC harness)
spoold_fuzz_unguided(harness_work)

if(SPOOLD_FUZZ_BUILD STREQUAL "libfuzzer") # See work.h.
  foreach(library scanner blocks_objects domineering_objects game_objects strategy_objects)
    target_compile_options(${library} PRIVATE -fsanitize-coverage=trace-loads)
  endforeach()
  target_link_libraries(scanner PRIVATE harness_work) # For all who use it, not only solvers.
  target_compile_definitions(harness_work PRIVATE WORK_COUNTED)
  foreach(call strlen memchr memrchr __asan_memcpy __asan_memmove __asan_memset)
    target_link_options(harness_work INTERFACE LINKER:--wrap=${call},--undefined=__wrap_${call})
  endforeach()
endif()
