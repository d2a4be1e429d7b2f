#include "scanner/unicode.h"

struct range {
    uint32_t first, last;
};

static const struct range blanks[] = {
    {0x0009, 0x0009}, {0x000b, 0x000c}, {0x0020, 0x0020}, {0x0085, 0x0085},
    {0x00a0, 0x00a0}, {0x1680, 0x1680}, {0x2000, 0x200a}, {0x2028, 0x2029},
    {0x202f, 0x202f}, {0x205f, 0x205f}, {0x3000, 0x3000}, {UINT32_MAX, UINT32_MAX},
};

/* The controls, Unicode's "default ignorable" characters, and the empty Braille cell. */
static const struct range invisibles[] = {
    {0x0000, 0x001f},         {0x007f, 0x009f},   {0x00ad, 0x00ad},   {0x034f, 0x034f},
    {0x061c, 0x061c},         {0x115f, 0x1160},   {0x17b4, 0x17b5},   {0x180b, 0x180f},
    {0x200b, 0x200f},         {0x202a, 0x202e},   {0x2060, 0x206f},   {0x2800, 0x2800},
    {0x3164, 0x3164},         {0xfe00, 0xfe0f},   {0xfeff, 0xfeff},   {0xffa0, 0xffa0},
    {0xfff0, 0xfffb},         {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a}, {0xe0000, 0xe0fff},
    {UINT32_MAX, UINT32_MAX},
};

static bool is_among(const struct range *range, uint32_t code)
{
    while (range->last < code)
        range++;
    return range->first <= code;
}

bool unicode_is_blank(uint32_t code)
{
    return is_among(blanks, code);
}

bool unicode_is_invisible(uint32_t code)
{
    return is_among(invisibles, code) && !unicode_is_blank(code);
}

struct character unicode_read(const char *at, const char *end)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const struct character byte = {(unsigned char)*at, 1};
    uint32_t size = 2u + (byte.code >= 0xe0) + (byte.code >= 0xf0);
    if (byte.code < 0xc2 || byte.code > 0xf4 || (size_t)(end - at) < size)
        return byte;

    uint32_t code = byte.code & 0x7fu >> size;
    for (uint32_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return byte;
        code = code << 6 | (at[i] & 0x3f);
    }
    bool valid = code >= least[size] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return valid ? (struct character){code, size} : byte;
}
