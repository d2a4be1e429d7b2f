# One static library for each folder; its files are included as "folder/file.h".
function(spoold_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "SOURCES;USES")
  add_library(${name} STATIC ${module_SOURCES})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/daemon)
  target_link_libraries(${name} PUBLIC ${module_USES})
endfunction()

spoold_require(libuv libuv1-dev)
spoold_require(libseccomp libseccomp-dev)
spoold_require(inih libinih-dev)
spoold_require(jansson libjansson-dev)
spoold_require(nettle nettle-dev)
spoold_require(libsystemd libsystemd-dev)

spoold_add_subdirectories()
