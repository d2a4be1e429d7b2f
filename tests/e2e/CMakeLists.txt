find_program(PYTEST NAMES pytest-3 pytest)
if(NOT PYTEST)
  message(FATAL_ERROR "pytest is missing. On Debian: apt-get install python3-pytest")
endif()

# One test for each file. By hand: SPOOLD_BUILD=build pytest-3 tests/e2e -k WORD
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "e2e.\\1" name ${file})
  add_test(NAME ${name} COMMAND ${PYTEST} -q ${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT
    "SPOOLD_BUILD=${PROJECT_BINARY_DIR};SPOOLD_CASES=${SPOOLD_CASES};PYTHONDONTWRITEBYTECODE=1")
endforeach()
