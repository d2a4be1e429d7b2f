spoold_add_module(settings SOURCES file.c settings.c USES host PkgConfig::inih)
