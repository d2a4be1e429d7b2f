option(SPOOLD_NATS "Support several machines, if libnats is installed" ON)
if(SPOOLD_NATS)
  pkg_check_modules(libnats QUIET IMPORTED_TARGET GLOBAL libnats>=3.4)
endif()
find_package(Threads REQUIRED)

spoold_add_module(cluster
  SOURCES access.c broker.c dispatcher.c limits.c machine.c message.c roster.c transfer.c
  USES catalog PkgConfig::jansson PkgConfig::nettle Threads::Threads)

if(SPOOLD_NATS AND libnats_FOUND)
  target_sources(cluster PRIVATE connection.c)
  target_link_libraries(cluster PRIVATE PkgConfig::libnats)
else()
  message(STATUS "Building for one machine only. For several, on Debian: apt-get install libnats-dev")
  target_sources(cluster PRIVATE connection_absent.c)
endif()
