include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
preset(SPOOLD_FUZZ_BUILD afl)
preset(SPOOLD_SANITIZE ON)
preset(CMAKE_C_COMPILER afl-clang-fast)
preset(CMAKE_C_FLAGS -O2)
# One program both runs the inputs and logs its comparisons (afl-fuzz -c 0).
preset(CMAKE_C_COMPILER_LAUNCHER "env;AFL_LLVM_CMPLOG=1;AFL_QUIET=1")
