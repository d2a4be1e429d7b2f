spoold_add_module(host SOURCES arena.c diagnostic.c host.c limits.c manifest.c options.c output.c
                          ownership.c payload.c verdict.c
                  USES base plugin_header)
