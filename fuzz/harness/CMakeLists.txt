add_library(harness STATIC choices.c job.c orphans.c pace.c promise.c shown.c)
target_include_directories(harness PUBLIC ${PROJECT_SOURCE_DIR}/fuzz)
target_link_libraries(harness PUBLIC host)
target_link_options(harness INTERFACE LINKER:--undefined=orphans_prevent)
spoold_fuzz_unguided(harness)

add_library(harness_replay OBJECT replay.c)
target_link_libraries(harness_replay PRIVATE harness)
