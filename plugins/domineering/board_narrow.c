#include "domineering/board_narrow.h"

typedef uint64_t word;
#include "domineering/pieces.h"

uint64_t narrow_piece(unsigned columns, uint64_t free, struct piece *piece)
{
    return find_piece(columns, free, piece);
}
