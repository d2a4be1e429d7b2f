#include "position.h"

/* A whole UTF-8 sequence is one character, and so is any other byte, as in a Latin-1 file. The
 * token that follows is ASCII, and ends any sequence. */
static int character_width(const unsigned char *at)
{
    int width = *at < 0xc2 || *at > 0xf4 ? 1 : 2 + (*at >= 0xe0) + (*at >= 0xf0);
    int found = 1;
    while (found < width && (at[found] & 0xc0) == 0x80)
        found++;
    return found == width ? width : 1;
}

void position_advance(struct position *position, const char *token)
{
    for (const char *at = position->at; at < token;
         at += character_width((const unsigned char *)at)) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            position->line++;
            position->column = 1;
        } else {
            position->column++;
        }
    }
    position->at = token;
}
