add_library(reference_blocks STATIC reference.c)
target_include_directories(reference_blocks PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(reference_blocks PRIVATE base)
