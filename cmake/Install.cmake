# Everything that is installed beside the programs, the plugins and their header.

# Installs a file that is written for the prefix /usr, and moves its paths to the real prefix, which
# is known only when `cmake --install` runs. SYNTAX is unit, tmpfiles or pkgconfig. Further
# arguments go to install().
function(spoold_install_relocated syntax source destination)
  install(CODE "include([[${PROJECT_SOURCE_DIR}/cmake/Relocate.cmake]])
                spoold_relocate(${syntax} [[${source}]] ${destination})" ${ARGN})
endfunction()

foreach(unit spoold.service spoold-join.service)
  spoold_install_relocated(unit ${PROJECT_SOURCE_DIR}/systemd/${unit} lib/systemd/system/${unit})
endforeach()
spoold_install_relocated(tmpfiles ${PROJECT_SOURCE_DIR}/systemd/tmpfiles.conf
                         lib/tmpfiles.d/spoold.conf)
install(FILES systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME spoold.conf)
install(FILES conf/spoold.conf systemd/network.conf DESTINATION share/spoold)

configure_file(plugins/spoold.pc.in spoold.pc @ONLY)
spoold_install_relocated(pkgconfig ${PROJECT_BINARY_DIR}/spoold.pc lib/pkgconfig/spoold.pc)

install(FILES docs/man/spoolctl.1 DESTINATION share/man/man1)
install(FILES docs/man/spoold-plugin.3 DESTINATION share/man/man3)
install(FILES docs/man/spoold.conf.5 DESTINATION share/man/man5)
install(FILES docs/man/spoold.8 DESTINATION share/man/man8)
install(DIRECTORY docs/ examples DESTINATION share/doc/spoold REGEX "/docs/man$|\\.so$" EXCLUDE)

# The changelog lies beside the pages that it links to.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS CHANGELOG.md)
file(READ CHANGELOG.md changelog)
string(REPLACE "](docs/" "](" changelog "${changelog}")
file(WRITE ${PROJECT_BINARY_DIR}/doc/CHANGELOG.md "${changelog}")
install(FILES ${PROJECT_BINARY_DIR}/doc/CHANGELOG.md DESTINATION share/doc/spoold)

install(FILES conf/completion.bash DESTINATION share/bash-completion/completions RENAME spoolctl)
install(FILES conf/completion.bash DESTINATION share/bash-completion/completions RENAME spoold)

if(SPOOLD_FUZZ_BUILD)
  foreach(unit spoold-fuzz.service spoold-fuzz.timer)
    spoold_install_relocated(unit ${PROJECT_SOURCE_DIR}/systemd/${unit} lib/systemd/system/${unit}
                             COMPONENT fuzz)
  endforeach()
  install(FILES docs/man/spoold-fuzz.1 DESTINATION share/man/man1 COMPONENT fuzz)
endif()
