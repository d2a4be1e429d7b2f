add_library(test_support STATIC answer.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_support PUBLIC host PkgConfig::cmocka)
