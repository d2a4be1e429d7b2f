include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
preset(SPOOLD_FUZZ_BUILD coverage)
preset(CMAKE_C_COMPILER clang)
preset(CMAKE_C_FLAGS "-O1 -fprofile-instr-generate -fcoverage-mapping")
