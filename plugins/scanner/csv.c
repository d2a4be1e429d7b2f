#include "scanner/csv.h"

#include "scanner/unicode.h"

#include <string.h>

/* = + - @, also in the full width in which a Japanese spreadsheet knows them. */
static bool starts_formula(uint32_t code)
{
    uint32_t narrow = code >= 0xff01 && code <= 0xff5e ? code - 0xff01 + '!' : code;
    return narrow == '=' || narrow == '+' || narrow == '-' || narrow == '@';
}

/* Quotes do not stop a formula, but an apostrophe before it does. A spreadsheet that expects
 * semicolons starts a cell at each of them, whatever our quotes say, so those count too. */
char *csv_cell(char *cell, const char *text)
{
    const char *quote = strpbrk(text, ",;\"") ? "\"" : "", *end = text + strlen(text);
    char *out = stpcpy(cell, quote);
    for (bool at_start = true; text < end;) {
        struct character next = unicode_read(text, end);
        if (at_start && starts_formula(next.code))
            *out++ = '\'';
        if (next.code == '"')
            *out++ = '"';
        at_start =
            next.code == ';' || (at_start && (next.code == '"' || unicode_is_blank(next.code)));
        out = mempcpy(out, text, next.size);
        text += next.size;
    }
    stpcpy(out, quote);
    return cell;
}
