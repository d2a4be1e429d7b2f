#include "base/escape.h"

#include "base/memory.h"

#include <ctype.h>
#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Text is UTF-8 whatever the user's locale. Set once, then only read. */
static locale_t utf8;

static void load_utf8(void)
{
    utf8 = memory_checked(newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0));
}

/* Characters that hide text or turn it round, which libc counts as printable. */
static bool deceives(wchar_t c)
{
    return c == 0x061c || (c >= 0x200b && c <= 0x200f) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2060 && c <= 0x206f) || c == 0xfeff;
}

/* The size of the printable character of several bytes at `data`, or 0 if there is none. */
static size_t printable_sequence(const char *data, size_t size, size_t *columns)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8);

    locale_t previous = uselocale(utf8);
    wchar_t c;
    size_t used = mbrtowc(&c, data, size, &(mbstate_t){0});
    int width = used <= size && !deceives(c) ? wcwidth(c) : -1;
    uselocale(previous);

    if (width < 0)
        return 0;
    *columns += (size_t)width;
    return used;
}

static size_t escape_byte(struct buffer *to, unsigned char byte)
{
    static const char special[] = "\\\t\n\r", letters[] = "\\tnr";
    const char *found = memchr(special, byte, sizeof special - 1);
    size_t before = to->size;
    if (found)
        buffer_format(to, "\\%c", letters[found - special]);
    else if (byte < ' ' || byte > '~')
        buffer_format(to, "\\x%02x", byte);
    else
        buffer_add(to, &byte, 1);
    return to->size - before;
}

static size_t plain_prefix(const char *data, size_t size)
{
    size_t plain = 0;
    while (plain < size && data[plain] >= ' ' && data[plain] <= '~' && data[plain] != '\\')
        plain++;
    return plain;
}

size_t escape_bytes(struct buffer *to, const char *data, size_t size)
{
    size_t columns = 0;
    for (size_t at = 0; at < size;) {
        unsigned char byte = (unsigned char)data[at];
        size_t used = plain_prefix(data + at, size - at);
        columns += used;
        if (byte >= 0x80)
            used = printable_sequence(data + at, size - at, &columns);
        if (used > 0)
            buffer_add(to, data + at, used);
        else
            columns += escape_byte(to, byte);
        at += used > 0 ? used : 1;
    }
    return columns;
}

size_t escape_text(struct buffer *to, const char *text)
{
    return escape_bytes(to, text, strlen(text));
}

/* Reads one byte's worth of text, and returns what follows. */
static const char *unescape_byte(const char *text, char *byte)
{
    static const char letters[] = "\\tnr", special[] = "\\\t\n\r";
    const char *letter = text[0] == '\\' && text[1] ? strchr(letters, text[1]) : NULL;
    if (letter) {
        *byte = special[letter - letters];
        return text + 2;
    }
    if (text[0] == '\\' && text[1] == 'x' && isxdigit((unsigned char)text[2]) &&
        isxdigit((unsigned char)text[3])) {
        *byte = (char)strtol((char[]){text[2], text[3], '\0'}, NULL, 16);
        if (*byte)
            return text + 4;
    }
    *byte = text[0];
    return text + 1;
}

const char *escape_undo(struct buffer *bytes, const char *text, size_t size)
{
    const char *end = text + size;
    bytes->size = 0;
    for (char byte; text < end; buffer_add(bytes, &byte, 1))
        text = unescape_byte(text, &byte);
    return buffer_text(bytes);
}
