#include "solver/refusal.h"

#include "harness/promise.h"
#include "solver/layout.h"

#include <ctype.h>
#include <string.h>

enum { MOST_QUOTED = 24 };

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* A quotation is one mark, or a token up to its end or to MOST_QUOTED bytes and an ellipsis. */
static void check_quoted(const char *quoted, const char *at, const char *end)
{
    size_t size = strlen(quoted) - 1, left = (size_t)(end - at);
    for (size_t i = 0; i < left && i <= MOST_QUOTED; i++)
        if (!isprint((unsigned char)at[i]) && at[i] != '\n' && at[i] != '\r')
            return; /* Those have their own notation. */
    bool cut = size > MOST_QUOTED;
    PROMISE(size > 0 && quoted[size] == '\'' && (!cut || strcmp(quoted + MOST_QUOTED, "...'") == 0),
            "a quotation has the wrong length");
    size = cut ? MOST_QUOTED : size;
    PROMISE(size <= left && memcmp(at, quoted, size) == 0, "the quotation is not the file's");
    PROMISE(strcspn(at, " \r\n") >= size + cut, "the quotation runs past its token");
    PROMISE(cut || size == left || !isalnum((unsigned char)at[size]) ||
                (size == 1 && !isalnum((unsigned char)*at)),
            "the quotation stops inside its token");
}

void refusal_check_found(const struct buffer *file, const char *message, size_t offset)
{
    if (offset == SPOOLD_NOWHERE)
        return;
    const char *found = strstr(message, "found ") + strlen("found "), *at = file->data + offset;
    /* Under `strict`, a final Ctrl-Z is part of the text. */
    const char *end = strstr(message, "(strict)") ? file->data + file->size : layout_text(file).end;
    bool fits = true;
    if (strcmp(found, "the end of the file") == 0)
        fits = at == end;
    else if (starts(found, "the end of the line"))
        fits = at < end && layout_line_end(at, end);
    else if (starts(found, "a blank") || starts(found, "the blank U+"))
        fits = at < end && layout_blank(at, end) && (*at == ' ' || *at == '\t') == (*found == 'a');
    else if (starts(found, "a NUL byte"))
        fits = memchr(at, 0, (size_t)(end - at));
    else if (starts(found, "CR alone"))
        fits = *at == '\r' && at[1] != '\n';
    else if (starts(found, "an empty cell"))
        fits = offset > 0 && (at[-1] == ',' || at[-1] == ';');
    else if (starts(found, "UTF-16"))
        fits = offset == 0 && (memchr(at, 0, file->size) || memchr(at, 0xfe, file->size));
    else if (starts(found, "an empty file") || starts(found, "a byte-order mark"))
        fits = offset == 0;
    else if (*found == '\'')
        check_quoted(found + 1, at, end);
    PROMISE(fits, "byte %zu is not what this says: %s", offset, message);
}

static void add_utf16(struct buffer *to, const struct buffer *file, bool big_endian, bool marked)
{
    buffer_add_text(to, !marked ? "" : big_endian ? "\xfe\xff" : "\xff\xfe");
    for (size_t i = 0; i < file->size; i++) {
        char unit[2] = {0};
        unit[big_endian] = file->data[i];
        buffer_add(to, unit, sizeof unit);
    }
}

void refusal_check_encodings(const struct job *job, const struct buffer *file, size_t variant)
{
    if (file->size < 2 || 2 * file->size + 2 > SPOOLD_PROBE_SIZE || !layout_is_plain(file, ""))
        return;
    int score = job_probe(file->data, file->size);
    SCOPED_BUFFER(wide);
    add_utf16(&wide, file, variant & 1, variant & 2);
    PROMISE(job_probe(wide.data, wide.size) == score, "UTF-16 changes the probe's score");
    PROMISE(job_complete(wide.data, wide.size) == job_complete(file->data, file->size),
            "UTF-16 changes whether the file is complete");
    PROMISE(job_run(job, wide.data, wide.size) == VERDICT_BAD_INPUT &&
                strstr(job->host->output.diagnostic.message, "UTF-16"),
            "the error does not say that the file is UTF-16");

    SCOPED_BUFFER(spoilt);
    size_t place = variant / 4 % file->size;
    buffer_add(&spoilt, file->data, place);
    buffer_add_text(&spoilt, "\u200b");
    buffer_add(&spoilt, file->data + place, file->size - place);
    PROMISE(job_probe(spoilt.data, spoilt.size) == score,
            "an invisible character changes the probe's score");
}
