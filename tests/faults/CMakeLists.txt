# Preloaded into the daemon by tests/e2e/faults.py. A sanitizer brings an allocator of its own.
add_library(faults MODULE calls.c rules.c $<$<NOT:$<BOOL:${SPOOLD_SANITIZE}>>:allocations.c>)
target_compile_options(faults PRIVATE -fno-sanitize=all)
target_link_options(faults PRIVATE -fno-sanitize=all)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})
