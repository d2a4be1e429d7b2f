cmake_minimum_required(VERSION 3.22)
project(spoold VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A hot folder that runs each file through a solver, exactly once")

option(SPOOLD_TESTS "Build the tests" ON)
option(SPOOLD_WERROR "Treat warnings as errors" OFF)
option(SPOOLD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

# The build tree has the shape of a prefix, so the programs find their parts the same way in both.
set(SPOOLD_PRIVATE_DIR lib/spoold)
set(SPOOLD_PLUGIN_DIR ${SPOOLD_PRIVATE_DIR}/plugins)

include(cmake/Compiler.cmake)
include(cmake/Helpers.cmake)

add_subdirectory(plugins)
add_subdirectory(daemon)
include(cmake/Install.cmake)
if(SPOOLD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(fuzz)
endif()
