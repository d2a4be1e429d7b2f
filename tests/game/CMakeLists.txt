add_library(reference_game STATIC explanation.c reference.c)
target_include_directories(reference_game PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(reference_game PRIVATE base)

foreach(part fast formats heap reader)
  spoold_add_unit_test(game_${part} SOURCES test_${part}.c
                       USES solver_game reference_game scanner_forms)
endforeach()
