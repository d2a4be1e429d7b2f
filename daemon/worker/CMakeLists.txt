add_executable(spoold-worker filter.c landlock.c crash_handler.c link.c load.c main.c)
# AddressSanitizer opens /proc when instrumented code leaves a handler's own stack for good.
set_source_files_properties(crash_handler.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=address)
# libm is loaded whether or not the worker calls it, so that a plugin has nothing to link.
target_link_libraries(spoold-worker PRIVATE wire PkgConfig::libseccomp ${CMAKE_DL_LIBS}
                      -Wl,--push-state,--no-as-needed,-lm,--pop-state)
set_target_properties(spoold-worker PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${SPOOLD_PRIVATE_DIR})
install(TARGETS spoold-worker DESTINATION ${SPOOLD_PRIVATE_DIR})
