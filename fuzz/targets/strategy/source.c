#include "targets/strategy/source.h"

#include "base/memory.h"
#include "solver/layout.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 100 };

struct cursor {
    struct span text;
    struct place place;
};

static bool is_at(const struct cursor *cursor, const char *mark)
{
    return (size_t)(cursor->text.end - cursor->text.at) >= strlen(mark) &&
           memcmp(cursor->text.at, mark, strlen(mark)) == 0;
}

static bool in_line(const struct cursor *cursor)
{
    return cursor->text.at < cursor->text.end &&
           !layout_line_end(cursor->text.at, cursor->text.end);
}

static bool is_at_blank(const struct cursor *cursor)
{
    return layout_blank(cursor->text.at, cursor->text.end) > 0;
}

static void step(struct cursor *cursor)
{
    size_t line_end = layout_line_end(cursor->text.at, cursor->text.end);
    size_t size = line_end ? line_end : layout_character(cursor->text.at, cursor->text.end).size;
    cursor->place =
        (struct place){cursor->place.line + (line_end > 0), line_end ? 1 : cursor->place.column + 1,
                       cursor->place.offset + size};
    cursor->text.at += size;
}

/* Appends what is wrong with the character at the cursor as a name's `length`th, if anything. */
static void judge_character(struct buffer *error, const struct cursor *cursor, size_t length)
{
    struct layout_character next = layout_character(cursor->text.at, cursor->text.end);
    uint32_t code = next.code;
    bool shapes = code == 0x200c || code == 0x200d || (code >= 0x180b && code <= 0x180f) ||
                  code >> 4 == 0xfe0 || code >= 0xe0020;
    if (length > LONGEST_NAME)
        buffer_format(error, "a name of at most 100 characters, found more");
    else if (!next.is_utf8)
        buffer_format(error, "a name in UTF-8, found the byte 0x%02X", code);
    else if (next.invisible && !shapes)
        buffer_format(error, "a name, found the invisible U+%04X", code);
}

static bool ends_with(struct buffer *text, const char *end)
{
    return text->size >= strlen(end) &&
           strcasecmp(buffer_text(text) + text->size - strlen(end), end) == 0;
}

static bool ends_with_move(struct buffer *text)
{
    return ends_with(text, "trade.") || ends_with(text, "cheat.");
}

/* The cursor is after the name's colon. */
static bool looks_like_program(const char *name, size_t size, const char *packed,
                               struct cursor cursor)
{
    while (in_line(&cursor) && is_at_blank(&cursor))
        step(&cursor);
    bool ends_line = !in_line(&cursor) || is_at(&cursor, "//");
    if (strncmp(name, "TRADE", 5) == 0 || strncmp(name, "CHEAT", 5) == 0)
        return name[5] == ' ' || (size == 5 && ends_line);
    return strncasecmp(packed, "ifmylast", 8) == 0 || strncasecmp(packed, "ifyourlast", 10) == 0;
}

/* Takes the last entry's name, if it has one. False if that is not allowed. */
static bool take_name(struct cursor *cursor, struct source *source)
{
    SCOPED_BUFFER(name);
    SCOPED_BUFFER(packed);
    struct entry *entry = &source->entries[source->count - 1];
    struct buffer *error = &source->bad_name;
    size_t length = 0;
    bool gap = false;
    for (struct cursor ahead = *cursor; in_line(&ahead) && !is_at(&ahead, "//"); step(&ahead)) {
        if (is_at(&ahead, ":") || is_at(&ahead, "\uff1a")) {
            step(&ahead);
            *cursor = ahead;
            entry->name = memory_string(buffer_text(&name));
            if (length == 0 ||
                looks_like_program(entry->name, name.size, buffer_text(&packed), ahead)) {
                error->size = 0;
                buffer_format(error, "a name, found %s",
                              length == 0 ? "only its colon" : "the start of a program");
                source->bad_offset = entry->offset;
            }
            return error->size == 0;
        }
        if (!is_at_blank(&ahead)) {
            length += 1u + gap;
            if (error->size == 0) {
                judge_character(error, &ahead, length);
                source->bad_offset = ahead.place.offset;
            }
            buffer_add_text(&name, gap ? " " : "");
            buffer_add(&name, ahead.text.at, layout_character(ahead.text.at, ahead.text.end).size);
            buffer_add(&packed, ahead.text.at, 1);
        }
        gap = is_at_blank(&ahead);
        if (ends_with_move(&packed))
            break;
    }
    error->size = 0;
    return true;
}

bool source_read(struct source *source, const struct buffer *file)
{
    size_t stops = 1;
    for (size_t i = 0; i < file->size; i++)
        stops += file->data[i] == '.';
    *source = (struct source){.places = memory_resize(NULL, file->size + 1, sizeof *source->places),
                              .entries = memory_zeroed(stops * sizeof *source->entries)};
    buffer_text(&source->letters);

    struct span text = layout_text(file);
    struct cursor cursor = {text, {1, 1, (size_t)(text.at - file->data)}};
    for (bool between = true, named = false, ended = false; cursor.text.at < cursor.text.end;) {
        if (is_at(&cursor, "//")) {
            while (in_line(&cursor))
                step(&cursor);
        } else if (!in_line(&cursor) || is_at_blank(&cursor)) {
            step(&cursor);
        } else if (between && !is_at(&cursor, "#")) {
            struct entry *entry = &source->entries[source->count++];
            entry->line = cursor.place.line;
            entry->offset = cursor.place.offset;
            if (!take_name(&cursor, source))
                return false;
            named = entry->name != NULL;
            source->has_names |= named;
            between = false;
        } else {
            source->places[source->letters.size] = cursor.place;
            buffer_add(&source->letters, &(char){(char)tolower((unsigned char)*cursor.text.at)}, 1);
            ended |= between;
            between = !ended && is_at(&cursor, ".");
            /* No job has such a stop, and going on would search the line again for each. */
            if ((between && !ends_with_move(&source->letters)) || (named && is_at(&cursor, "#")))
                return false;
            named = false;
            step(&cursor);
            source->size = (size_t)(cursor.text.at - file->data);
        }
    }
    return true;
}

void source_free(struct source *source)
{
    for (size_t i = 0; i < source->count; i++)
        free(source->entries[i].name);
    free(source->entries);
    free(source->places);
    buffer_free(&source->letters);
    buffer_free(&source->bad_name);
}
