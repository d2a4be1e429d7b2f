spoold_add_module(host SOURCES arena.c diagnostic.c host.c manifest.c options.c output.c verdict.c
                  USES base plugin_header)
