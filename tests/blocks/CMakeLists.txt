add_library(reference_blocks STATIC reference.c)
target_include_directories(reference_blocks PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(reference_blocks PRIVATE base)

add_library(blocks_judge STATIC judge.c)
target_link_libraries(blocks_judge PUBLIC solver_blocks test_support)

foreach(part fast formats reader world)
  spoold_add_unit_test(blocks_${part} SOURCES test_${part}.c
                       USES blocks_judge reference_blocks scanner_forms)
endforeach()
target_link_libraries(test_blocks_world PRIVATE failing_allocator)
