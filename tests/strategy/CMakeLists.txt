add_library(reference_strategy STATIC reference.c)
target_include_directories(reference_strategy PUBLIC ${PROJECT_SOURCE_DIR}/tests)
