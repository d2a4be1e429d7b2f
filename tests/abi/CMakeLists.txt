# 1/ holds the header as it was first released. Never edit it: plugins built with it are out there.
add_library(plugin_veteran MODULE veteran.c)
target_include_directories(plugin_veteran PRIVATE 1)
set_target_properties(plugin_veteran PROPERTIES PREFIX "" OUTPUT_NAME veteran
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/plugins/veteran)
