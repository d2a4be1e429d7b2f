spoold_add_module(commit SOURCES commit.c USES spool PkgConfig::libuv)
