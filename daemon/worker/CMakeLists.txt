add_executable(compile-filters policy.c)
target_link_libraries(compile-filters PRIVATE base PkgConfig::libseccomp)
add_custom_command(OUTPUT filters.c COMMAND compile-filters filters.c DEPENDS compile-filters)

# libbacktrace comes with gcc, in a folder that clang links from and does not include from.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libbacktrace.a
                OUTPUT_VARIABLE backtrace OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS ${backtrace})
  message(FATAL_ERROR "libbacktrace is missing. On Debian: apt-get install gcc")
endif()
get_filename_component(backtrace_folder ${backtrace} DIRECTORY)

add_executable(spoold-worker calls.c channel.c confine.c crash_handler.c filters.c invocation.c
               landlock.c main.c plugin.c program.c proxy.c scratch.c server.c supervisor.c usage.c
               zygote.c)
# AddressSanitizer opens /proc when instrumented code leaves a handler's own stack for good.
set_source_files_properties(crash_handler.c PROPERTIES COMPILE_OPTIONS
                            "-fno-sanitize=address;-idirafter${backtrace_folder}/include")
# libm is loaded whether or not the worker calls it, so that a plugin has nothing to link.
target_link_libraries(spoold-worker PRIVATE wire PkgConfig::libseccomp ${backtrace}
                      -Wl,--push-state,--no-as-needed,-lm,--pop-state)
if(SPOOLD_SANITIZE) # It looks for C++'s exceptions only as a program starts.
  target_link_libraries(spoold-worker PRIVATE
                        -Wl,--push-state,--no-as-needed,-l:libstdc++.so.6,--pop-state)
endif()
set_target_properties(spoold-worker PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${SPOOLD_PRIVATE_DIR})
install(TARGETS spoold-worker DESTINATION ${SPOOLD_PRIVATE_DIR})
