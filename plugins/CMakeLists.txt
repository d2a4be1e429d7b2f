add_library(plugin_header INTERFACE)
target_include_directories(plugin_header INTERFACE include)
install(FILES include/spoold/plugin.h DESTINATION include/spoold)

# A bundled solver: <name>.so, and the same code as the static library solver_<name>, which the
# tests and the fuzz harnesses link.
function(spoold_add_solver name)
  add_library(${name}_objects OBJECT ${ARGN})
  target_link_libraries(${name}_objects PUBLIC plugin_header scanner vector)
  target_include_directories(${name}_objects INTERFACE ${PROJECT_SOURCE_DIR}/plugins)

  add_library(solver_${name} STATIC)
  target_link_libraries(solver_${name} PUBLIC ${name}_objects)

  add_library(${name} MODULE)
  target_link_libraries(${name} PRIVATE ${name}_objects)
  set_target_properties(${name} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${SPOOLD_PLUGIN_DIR})
  install(TARGETS ${name} DESTINATION ${SPOOLD_PLUGIN_DIR})
endfunction()

# Adds files that are written with vector/vector.h to a target, once for each width of vector.
function(spoold_add_vector_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    foreach(source IN LISTS ARGN)
      set(wide ${CMAKE_CURRENT_BINARY_DIR}/wide_${source})
      file(CONFIGURE OUTPUT ${wide} CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n")
      set_source_files_properties(${wide} PROPERTIES COMPILE_OPTIONS "-DVECTOR_WIDE;-mavx2")
      target_sources(${target} PRIVATE ${wide})
    endforeach()
  endif()
endfunction()

spoold_add_subdirectories()
