# The part of spoold_install_relocated() that runs at install time.

function(spoold_relocate syntax source destination)
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
  string(REGEX REPLACE "/$" "" prefix "${prefix}")
  if(CMAKE_INSTALL_PREFIX STREQUAL "") # How CMake spells the prefix "/".
    set(prefix "")
  endif()

  if(syntax STREQUAL "pkgconfig")
    string(REGEX REPLACE "([ #'\"])" "\\\\\\1" spelt "${prefix}")
  else()
    string(REPLACE "%" "%%" spelt "${prefix}")
  endif()
  file(READ "${source}" text)
  string(REPLACE "/usr" "${spelt}" text "${text}")

  set(path "${prefix}/${destination}")
  message(STATUS "Installing: $ENV{DESTDIR}${path}")
  cmake_path(GET path PARENT_PATH folder)
  file(INSTALL DESTINATION "${folder}" TYPE DIRECTORY MESSAGE_NEVER FILES "")
  file(WRITE "$ENV{DESTDIR}${path}" "${text}")
  file(CHMOD "$ENV{DESTDIR}${path}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} "${path}" PARENT_SCOPE)
endfunction()
