# The replay of seeds and findings must be able to fail. The tests in Python need the engines, and
# are run by fuzz/ci.
add_executable(replay_faulty faulty.c)
target_link_libraries(replay_faulty PRIVATE harness_replay fuzz_plugin_kit plugin_header)
add_test(NAME fuzz.replay-can-fail
         COMMAND sh -c "ulimit -c 0; \"$0\" seeds 2>&1 | grep 'broken promise: an error points'"
                 $<TARGET_FILE:replay_faulty>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/fuzz/plugin)
