add_library(reference_blocks STATIC reference.c)
target_include_directories(reference_blocks PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(reference_blocks PRIVATE base)

foreach(part formats reader world)
  spoold_add_unit_test(blocks_${part} SOURCES test_${part}.c
                       USES solver_blocks reference_blocks scanner_forms)
endforeach()
target_link_libraries(test_blocks_world PRIVATE failing_allocator)
