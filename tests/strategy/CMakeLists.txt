add_library(reference_strategy STATIC reference.c)
target_include_directories(reference_strategy PUBLIC ${PROJECT_SOURCE_DIR}/tests)

add_library(strategy_jobs STATIC jobs.c)
target_link_libraries(strategy_jobs PUBLIC test_support)

foreach(part class fast memory probe reader report tournament)
  spoold_add_unit_test(strategy_${part} SOURCES test_${part}.c
                       USES solver_strategy reference_strategy strategy_jobs scanner_forms)
endforeach()
target_link_libraries(test_strategy_report PRIVATE PkgConfig::jansson)
target_link_libraries(test_strategy_memory PRIVATE failing_allocator)
