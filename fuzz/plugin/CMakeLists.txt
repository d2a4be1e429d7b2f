# What --plugin needs: the header, a command that compiles as this build does, one library, and the
# names of the calls that go to surroundings.c.
add_library(fuzz_plugin_kit STATIC harness.c mutator.c surroundings.c $<TARGET_OBJECTS:harness>
            $<TARGET_OBJECTS:host> $<TARGET_OBJECTS:base>)
target_include_directories(fuzz_plugin_kit PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_plugin_kit PRIVATE harness)
set_target_properties(fuzz_plugin_kit PROPERTIES OUTPUT_NAME plugin ARCHIVE_OUTPUT_DIRECTORY ${kit})
spoold_fuzz_unguided(fuzz_plugin_kit)
add_dependencies(fuzz_all fuzz_plugin_kit)

if(SPOOLD_FUZZ_BUILD)
  get_filename_component(compiler ${CMAKE_C_COMPILER} NAME)
  if(SPOOLD_FUZZ_BUILD STREQUAL "afl")
    string(JOIN " " compiler ${CMAKE_C_COMPILER_LAUNCHER} ${compiler})
  endif()
  # Unoptimised, as `cc` builds a plugin by default: an optimiser deletes some faults unseen.
  # Unlike WRITE, CONFIGURE leaves an unchanged file alone, which another campaign may be reading.
  file(CONFIGURE OUTPUT ${kit}/compile CONTENT "${compiler} -O0 -g \
-fsanitize=fuzzer,address,undefined -fno-sanitize-coverage=stack-depth -fno-sanitize-recover=all \
-fno-omit-frame-pointer\n")
  configure_file(${PROJECT_SOURCE_DIR}/plugins/include/spoold/plugin.h
                 ${kit}/include/spoold/plugin.h COPYONLY)

  set(renamed time getpid _exit _Exit quick_exit)
  foreach(class RANGE 10)
    list(APPEND renamed __asan_stack_malloc_${class})
  endforeach()
  list(TRANSFORM renamed REPLACE "^(.+)$" "\\1 plugin_\\1\n")
  string(JOIN "" renamed ${renamed})
  file(CONFIGURE OUTPUT ${kit}/renamed CONTENT "${renamed}")

  set(destination DESTINATION ${home}/${SPOOLD_FUZZ_BUILD} COMPONENT fuzz)
  install(TARGETS fuzz_plugin_kit ${destination})
  install(FILES ${kit}/compile ${kit}/renamed ${destination})
  install(DIRECTORY ${kit}/include ${destination})
endif()
