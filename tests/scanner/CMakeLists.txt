foreach(part position printer scanner)
  spoold_add_unit_test(scanner_${part} SOURCES test_${part}.c USES scanner)
endforeach()

# What the tests of the solvers share.
add_library(scanner_forms STATIC forms.c)
target_link_libraries(scanner_forms PUBLIC scanner test_support)
