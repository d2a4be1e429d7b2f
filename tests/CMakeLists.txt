spoold_require(cmocka libcmocka-dev)

# Public cases with known answers. They are not part of the project; without them their tests skip.
set(SPOOLD_CASES ${PROJECT_SOURCE_DIR}/../shared/cases CACHE PATH "A folder of public test cases")

# A cmocka program: spoold_add_unit_test(name SOURCES ... USES ...)
function(spoold_add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;USES")
  add_executable(test_${name} ${test_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${test_USES} test_support)
  add_test(NAME unit.${name} COMMAND test_${name})
endfunction()

spoold_add_subdirectories()
