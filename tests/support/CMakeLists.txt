add_library(test_support STATIC answer.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_support PUBLIC host PkgConfig::cmocka)

add_library(failing_allocator STATIC failing_allocator.c)
target_include_directories(failing_allocator PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(failing_allocator PUBLIC plugin_header)
target_link_options(failing_allocator INTERFACE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--undefined=__wrap_malloc)
