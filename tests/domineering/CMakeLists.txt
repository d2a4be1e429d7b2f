add_library(reference_domineering STATIC reference.c tree.c)
target_include_directories(reference_domineering PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(reference_domineering PRIVATE base)
