#include "operations.h"

#include "vector/path.h"

int main(void)
{
    return VECTOR_CHOOSE(PATH_NARROW, test_operations)() +
           VECTOR_CHOOSE(PATH_FAST, test_operations)();
}
