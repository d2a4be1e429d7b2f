add_library(reference_domineering STATIC reference.c tree.c)
target_include_directories(reference_domineering PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(reference_domineering PRIVATE base)

add_library(domineering_jobs STATIC jobs.c trial_limits.c trial_methods.c trial_structures.c)
target_link_libraries(domineering_jobs PUBLIC solver_domineering reference_domineering base)

foreach(part bands board cases game limits methods minimax reader report)
  spoold_add_unit_test(domineering_${part} SOURCES test_${part}.c
                       USES domineering_jobs scanner_forms)
endforeach()
target_compile_definitions(test_domineering_cases PRIVATE CASES="${SPOOLD_CASES}/domineering")
target_compile_definitions(test_domineering_game PRIVATE GAME_PLUGIN="$<TARGET_FILE:game>")
target_link_libraries(test_domineering_game PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(test_domineering_game game)
target_link_libraries(test_domineering_minimax PRIVATE PkgConfig::jansson)
target_link_libraries(test_domineering_limits PRIVATE failing_allocator)

add_executable(measure_domineering measure.c)
target_link_libraries(measure_domineering PRIVATE domineering_jobs)
