foreach(part limits message url)
  spoold_add_unit_test(cluster_${part} SOURCES test_${part}.c USES cluster)
endforeach()
