# The compiler, the sanitizer and the engine are OSS-Fuzz's to choose; see ../oss-fuzz/build.sh.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
preset(SPOOLD_FUZZ_BUILD oss-fuzz)
preset(SPOOLD_NATS OFF)
preset(CMAKE_C_COMPILER "$ENV{CC}")
preset(CMAKE_C_FLAGS "$ENV{CFLAGS}")
preset(SPOOLD_FUZZ_ENGINE "")
# The engines are C++. The machine that runs a fuzzer lacks our libraries, so they travel with it;
# unlike a RUNPATH, an RPATH also serves the libraries that those need.
preset(CMAKE_C_LINK_EXECUTABLE "$ENV{CXX} $ENV{CXXFLAGS} <LINK_FLAGS> <OBJECTS> -o <TARGET> \
<LINK_LIBRARIES> $ENV{LIB_FUZZING_ENGINE} -Wl,--disable-new-dtags")
preset(CMAKE_BUILD_RPATH "$ORIGIN/lib")
