#include "solver/refusal.h"

#include "harness/promise.h"
#include "solver/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARKS ",;\"|+.=#" /* Each ends a token in one format or another. */
enum { MOST_QUOTED = 24 };

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* A quotation is one mark, or a token up to its end or to MOST_QUOTED bytes and an ellipsis. It
 * names each invisible character. */
static void check_quoted(const char *quoted, const char *start, const char *end)
{
    const char *at = start;
    while (at - start < MOST_QUOTED && strcmp(quoted, "'") != 0) {
        PROMISE(at < end && !layout_blank(at, end) && !layout_line_end(at, end),
                "the quotation runs past its token");
        struct layout_character next = layout_character(at, end);
        char shown[sizeof "<U+00000000>"] = "";
        if (next.invisible)
            snprintf(shown, sizeof shown, "<U+%04" PRIX32 ">", next.code);
        else
            memcpy(shown, at, next.size);
        PROMISE(starts(quoted, shown), "the quotation is not the file's");
        quoted += strlen(shown);
        at += next.size;
    }
    bool ended = at == end || layout_blank(at, end) || layout_line_end(at, end);
    bool by_mark = !ended && (strchr(MARKS, *at) || (at == start + 1 && strchr(MARKS, *start)));
    PROMISE(at > start && (strcmp(quoted, "'") == 0 ? ended || by_mark
                                                    : !ended && strcmp(quoted, "...'") == 0),
            "the quotation does not end with its token");
}

void refusal_check_found(const struct buffer *file, const char *message, size_t offset, bool strict)
{
    if (offset == SPOOLD_NOWHERE)
        return;
    const char *found = strstr(message, "found ") + strlen("found "), *at = file->data + offset;
    /* Under `strict`, a final Ctrl-Z is part of the text. */
    const char *end = strict ? file->data + file->size : layout_text(file).end;
    bool fits = true;
    if (strspn(file->data, " \t\r\n") == file->size)
        fits = offset == 0 && starts(found, "an empty file");
    else if (starts(found, "the end of the file"))
        fits = at == end;
    else if (starts(found, "the end of the line"))
        fits = at < end && layout_line_end(at, end);
    else if (starts(found, "a blank"))
        fits = *at == ' ' || *at == '\t';
    else if (starts(found, "the blank U+"))
        fits = at < end && layout_blank(at, end) && *at != ' ' && *at != '\t' &&
               strtoul(strchr(found, '+'), NULL, 16) == layout_character(at, end).code;
    else if (starts(found, "a NUL byte"))
        fits = memchr(at, 0, (size_t)(end - at));
    else if (starts(found, "CR alone"))
        fits = *at == '\r' && at[1] != '\n';
    else if (starts(found, "an empty cell"))
        fits = offset > 0 && (at[-1] == ',' || at[-1] == ';' || (at[-1] == '"' && *at == '"'));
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

void refusal_check_encodings(const struct job *job, const struct recogniser *recogniser,
                             const struct buffer *file, size_t variant)
{
    if (file->size < 2 || !layout_is_plain(file, ""))
        return;
    SCOPED_BUFFER(wide);
    add_utf16(&wide, file, variant & 1, variant & 2);
    if (wide.size > SPOOLD_PROBE_SIZE) { /* The probe sees less of it. */
        wide.size -= variant / 4 % 2;
        recognition_check(recogniser, &wide);
        return;
    }
    int score = job_probe(file->data, file->size);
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
