add_executable(list_settings list_settings.c)
target_link_libraries(list_settings PRIVATE settings)

# Their tests build these as a plugin author would. Here they get the warnings and the linters.
add_library(outside_plugins OBJECT ../../examples/plugin/subtitles.c ../guest/crashing.c
            ../guest/prying.c)
target_link_libraries(outside_plugins PRIVATE plugin_header)
