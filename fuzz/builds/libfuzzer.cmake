include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
preset(SPOOLD_FUZZ_BUILD libfuzzer)
preset(SPOOLD_SANITIZE ON)
preset(CMAKE_C_COMPILER clang)
# The depth of the stack differs from run to run, and would pass for new coverage.
preset(CMAKE_C_FLAGS "-O2 -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth")
