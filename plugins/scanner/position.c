#include "scanner/position.h"

#include "scanner/unicode.h"

void position_advance(struct position *position, const char *token)
{
    for (const char *at = position->at; at < token;
         at += *at & 0x80 ? unicode_read(at, token).size : 1) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            position->line++;
            position->column = 1;
        } else {
            position->column++;
        }
    }
    position->at = token;
}
