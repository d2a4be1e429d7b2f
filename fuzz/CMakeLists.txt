# In an ordinary build, each target becomes a test that replays its seeds and past findings.
# In one of the runner's (see builds/), it becomes a fuzzer in the folder kit/.

set(kit ${CMAKE_CURRENT_BINARY_DIR}/kit)
set(home ${SPOOLD_PRIVATE_DIR}/fuzz)
add_custom_target(fuzz_all)

# Keeps libFuzzer from exploring, and paying to trace, code that is not under test.
function(spoold_fuzz_unguided)
  if(SPOOLD_FUZZ_BUILD STREQUAL "libfuzzer")
    foreach(library IN LISTS ARGN)
      target_compile_options(${library} PRIVATE
        -fno-sanitize-coverage=trace-cmp,inline-8bit-counters,pc-table,indirect-calls)
    endforeach()
  endif()
endfunction()

# spoold_add_fuzz_target(SOURCES ... USES ...), named after the folder that calls it.
function(spoold_add_fuzz_target)
  cmake_parse_arguments(PARSE_ARGV 0 target "" "" "SOURCES;USES")
  get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  add_executable(fuzz_${name} ${target_SOURCES})
  target_link_libraries(fuzz_${name} PRIVATE ${target_USES} harness)
  add_dependencies(fuzz_all fuzz_${name})
  if(SPOOLD_FUZZ_BUILD)
    target_link_options(fuzz_${name} PRIVATE ${SPOOLD_FUZZ_ENGINE})
    set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY ${kit})
    install(TARGETS fuzz_${name} DESTINATION ${home}/${SPOOLD_FUZZ_BUILD} COMPONENT fuzz)
  else()
    target_link_libraries(fuzz_${name} PRIVATE harness_replay)
    add_test(NAME fuzz.${name} COMMAND fuzz_${name} seeds findings
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
endfunction()

spoold_add_subdirectories()

if(SPOOLD_FUZZ_BUILD)
  install(PROGRAMS campaign DESTINATION ${home} COMPONENT fuzz)
  install(DIRECTORY runner targets plugin DESTINATION ${home} COMPONENT fuzz
          REGEX "\\.[ch]$|/CMakeLists\\.txt$|/__pycache__$|/plant$" EXCLUDE)
  file(CREATE_LINK ../${home}/campaign ${CMAKE_CURRENT_BINARY_DIR}/spoold-fuzz SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spoold-fuzz DESTINATION bin COMPONENT fuzz)
endif()
