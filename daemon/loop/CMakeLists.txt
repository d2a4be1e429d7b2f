spoold_add_module(loop SOURCES loop.c watch.c USES core PkgConfig::libuv)
