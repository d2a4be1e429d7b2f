#include "scanner/decimal.h"

char *decimal_write_long(char *at, uint64_t number)
{
    at = decimal_write(at, number / DECIMAL_EIGHT_DIGITS);
    return decimal_write_digits(at, decimal_spread((uint32_t)(number % DECIMAL_EIGHT_DIGITS)), 0);
}
