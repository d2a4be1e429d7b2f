add_library(scanner STATIC chooser.c position.c printer.c scanner.c unicode.c)
target_include_directories(scanner PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(scanner PUBLIC plugin_header)
