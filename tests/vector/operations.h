#ifndef TESTS_VECTOR_OPERATIONS_H
#define TESTS_VECTOR_OPERATIONS_H

/* Each runs the tests of one width of vector, and returns how many failed. */
int test_operations_narrow(void);
int test_operations_wide(void);

#endif
