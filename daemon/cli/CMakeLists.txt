spoold_add_module(cli SOURCES cli.c USES base)
target_compile_definitions(cli PRIVATE VERSION="${PROJECT_VERSION}")
