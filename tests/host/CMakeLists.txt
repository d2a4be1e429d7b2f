foreach(part diagnostic manifest output)
  spoold_add_unit_test(host_${part} SOURCES test_${part}.c)
endforeach()
