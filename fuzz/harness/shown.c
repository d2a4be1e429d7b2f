#include "harness/shown.h"

#include "harness/promise.h"

#include <stdbool.h>

static bool is_printable(uint32_t character)
{
    return character >= ' ' && !(character >= 0x7f && character <= 0x9f) &&
           !(character >= 0xd800 && character <= 0xdfff) && character <= 0x10ffff;
}

size_t shown_lines(const char *text, size_t size)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    size_t lines = 0;
    for (size_t at = 0; at < size;) {
        uint32_t character = (uint8_t)text[at++];
        unsigned more = (unsigned)(character >= 0xc0) + (character >= 0xe0) + (character >= 0xf0);
        PROMISE(character < 0x80 || (more > 0 && character < 0xf8), "byte %zu is not UTF-8", at);
        if (more > 0)
            character &= 0x3fU >> more;
        for (unsigned i = 0; i < more; i++, at++) {
            PROMISE(at < size && (text[at] & 0xc0) == 0x80, "byte %zu is not UTF-8", at);
            character = character << 6 | (text[at] & 0x3f);
        }
        PROMISE(character >= least[more] && (character == '\n' || is_printable(character)),
                "U+%04X is shown unescaped", character);
        lines += character == '\n';
    }
    return lines;
}
