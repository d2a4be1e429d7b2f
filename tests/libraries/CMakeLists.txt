# Plugins around Debian's libraries, for e2e/test_libraries.py.
function(spoold_add_library_plugin name)
  add_library(library_${name} MODULE ${name}.c)
  target_link_libraries(library_${name} PRIVATE plugin_header ${ARGN})
  set_target_properties(library_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()

function(spoold_add_packaged_plugin name module)
  pkg_check_modules(library_${name} QUIET IMPORTED_TARGET ${module})
  if(library_${name}_FOUND)
    spoold_add_library_plugin(${name} PkgConfig::library_${name})
  endif()
endfunction()

spoold_add_packaged_plugin(archive libarchive)
spoold_add_packaged_plugin(fonts fontconfig)
spoold_add_packaged_plugin(icu icu-i18n)
spoold_add_packaged_plugin(openssl libcrypto)
spoold_add_packaged_plugin(poppler poppler-glib)
spoold_add_packaged_plugin(sqlite sqlite3)
spoold_add_packaged_plugin(xml libxml-2.0)
spoold_add_packaged_plugin(z3 z3)
spoold_add_library_plugin(libc)
