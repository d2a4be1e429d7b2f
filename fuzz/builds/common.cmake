# Each other file here is the initial cache (cmake -C) of one build for fuzzing.
macro(preset name value)
  set(${name} "${value}" CACHE STRING "" FORCE)
endmacro()

# A type of our own, so that no NDEBUG comes with it.
preset(CMAKE_BUILD_TYPE Fuzz)
preset(CMAKE_EXE_LINKER_FLAGS "")
preset(SPOOLD_FUZZ_ENGINE -fsanitize=fuzzer)
preset(SPOOLD_TESTS ON)
