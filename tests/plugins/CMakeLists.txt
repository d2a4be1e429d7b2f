# Plugins for the end-to-end tests. Each gets a folder of its own, to be given to --plugins.
function(spoold_add_test_plugin name source)
  add_library(plugin_${name} MODULE ${source})
  target_link_libraries(plugin_${name} PRIVATE plugin_header)
  target_compile_definitions(plugin_${name} PRIVATE ${ARGN})
  set_target_properties(plugin_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()

spoold_add_test_plugin(puppet puppet.c VERSION="1")
spoold_add_test_plugin(puppet2 puppet.c VERSION="2")
spoold_add_test_plugin(settler puppet.c VERSION="1" PREFIX_OPTION="settle")
spoold_add_test_plugin(ordinary ordinary.c)
spoold_add_test_plugin(witness witness.c)

# Its faults must reach the sandbox, and not a sanitizer.
spoold_add_test_plugin(unruly unruly.c REUSABLE=true)
spoold_add_test_plugin(unruly_forked unruly.c REUSABLE=false)
foreach(plugin plugin_unruly plugin_unruly_forked)
  target_compile_options(${plugin} PRIVATE -g -fno-sanitize=all)
  target_link_libraries(${plugin} PRIVATE wire)
endforeach()
