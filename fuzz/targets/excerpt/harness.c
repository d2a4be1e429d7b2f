/* The place and the excerpt of an error. The input is two bytes of offset, then a file. */
#include "harness/choices.h"
#include "harness/promise.h"
#include "harness/shown.h"
#include "host/diagnostic.h"

#include <string.h>

/* The line that holds a byte which is no line end itself, counted the plain way. */
static uint64_t line_of(const char *file, size_t offset)
{
    uint64_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += file[i] == '\n' || (file[i] == '\r' && file[i + 1] != '\n');
    return line;
}

/* Whether the excerpt is a piece of the file, with the caret at the byte or, if that is inside a
 * UTF-8 sequence, at the start of the sequence. */
static bool is_under_caret(const struct diagnostic *found, const char *file, size_t size,
                           size_t offset)
{
    for (size_t at = offset; at >= found->caret && offset - at < 4; at--) {
        size_t from = at - found->caret;
        if (offset - from < found->excerpt_size && from + found->excerpt_size <= size &&
            memcmp(found->excerpt, file + from, found->excerpt_size) == 0)
            return true;
        if (at == 0 || (file[at] & 0xc0) != 0x80)
            break;
    }
    return false;
}

static void check_place(const struct diagnostic *found, const char *file, size_t size,
                        size_t offset)
{
    PROMISE(found->line >= 1 && found->column >= 1, "lines and columns count from 1");
    PROMISE(found->caret <= found->excerpt_size && found->excerpt_size <= sizeof found->excerpt,
            "the caret is outside the excerpt");
    PROMISE(!memchr(found->excerpt, '\n', found->excerpt_size) &&
                !memchr(found->excerpt, '\r', found->excerpt_size),
            "the excerpt spans lines");

    bool may_be_in_mark = offset < 3 && size > 0 && file[0] == '\xef';
    if (offset >= size || file[offset] == '\n' || file[offset] == '\r' || may_be_in_mark)
        return;
    PROMISE(found->line == line_of(file, offset), "the line is wrong");
    PROMISE(is_under_caret(found, file, size, offset), "the caret is not under the byte at fault");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct choices choices = {data, size};
    size_t offset = choose_below(&choices, 1 << 16) % (choices.size + 2);
    SCOPED_EXACT(file, choices.data, choices.size);

    struct diagnostic diagnostic = {.message = "wrong"};
    diagnostic_locate(&diagnostic, file.data, choices.size, offset);
    check_place(&diagnostic, file.data, choices.size, offset);

    SCOPED_BUFFER(text);
    diagnostic_print(&diagnostic, "name", &text);
    PROMISE(shown_lines(text.data, text.size) == (diagnostic.excerpt_size > 0 ? 3 : 1),
            "an error is one line, or three with an excerpt");
    return 0;
}
