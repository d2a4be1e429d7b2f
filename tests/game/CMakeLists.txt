add_library(reference_game STATIC reference.c)
target_include_directories(reference_game PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(reference_game PRIVATE base)
