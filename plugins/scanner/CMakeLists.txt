add_library(scanner STATIC chooser.c csv.c decimal.c position.c printer.c scanner.c strict.c
            unicode.c)
target_include_directories(scanner PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(scanner PUBLIC plugin_header)
