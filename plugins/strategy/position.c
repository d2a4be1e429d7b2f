#include "position.h"

void position_advance(struct position *position, const char *token)
{
    for (const char *at = position->at; at < token; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            position->line++;
            position->column = 1;
        } else if (((unsigned char)*at & 0xc0) != 0x80) {
            position->column++;
        }
    }
    position->at = token;
}
