#include "vector/tokens.h"

#define LOWEST(bits) __builtin_ctz((bits) | 256)
#define REST(bits) ((bits) & ((bits)-1))
#define PLACES(bits)                                                                               \
    {                                                                                              \
        LOWEST(bits), LOWEST(REST(bits)), LOWEST(REST(REST(bits))), LOWEST(REST(REST(REST(bits)))) \
    }

#define EACH_4(row, n) row(n), row((n) + 1), row((n) + 2), row((n) + 3)
#define EACH_16(row, n) \
    EACH_4(row, n), EACH_4(row, (n) + 4), EACH_4(row, (n) + 8), EACH_4(row, (n) + 12)
#define EACH_64(row, n) \
    EACH_16(row, n), EACH_16(row, (n) + 16), EACH_16(row, (n) + 32), EACH_16(row, (n) + 48)
#define EACH_BYTE(row) EACH_64(row, 0), EACH_64(row, 64), EACH_64(row, 128), EACH_64(row, 192)

const struct tokens_table tokens_table = {{EACH_BYTE(PLACES)}, {EACH_BYTE(__builtin_popcount)}};
