add_library(vector STATIC tokens.c)
target_include_directories(vector PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
