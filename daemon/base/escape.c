#include "base/escape.h"

#include "base/memory.h"

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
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

size_t escape_bytes(struct buffer *to, const char *data, size_t size)
{
    size_t columns = 0;
    for (size_t at = 0; at < size;) {
        unsigned char byte = (unsigned char)data[at];
        size_t used = byte < 0x80 ? 0 : printable_sequence(data + at, size - at, &columns);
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
