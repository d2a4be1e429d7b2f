#include "wire/field.h"

#include <endian.h>
#include <string.h>

void field_put_number(struct buffer *to, uint64_t number)
{
    uint64_t little = htole64(number);
    buffer_add(to, &little, sizeof little);
}

void field_put_bytes(struct buffer *to, const char *data, size_t size)
{
    field_put_number(to, size);
    buffer_add(to, data, size);
}

void field_put_text(struct buffer *to, const char *text)
{
    field_put_bytes(to, text, strlen(text));
}

static bool take(struct cursor *cursor, void *to, size_t size)
{
    cursor->failed |= size > cursor->size;
    if (cursor->failed)
        return false;
    memcpy(to, cursor->data, size);
    cursor->data += size;
    cursor->size -= size;
    return true;
}

uint64_t field_get_number(struct cursor *cursor, uint64_t max)
{
    uint64_t little;
    if (take(cursor, &little, sizeof little) && le64toh(little) <= max)
        return le64toh(little);
    cursor->failed = true;
    return 0;
}

size_t field_get_bytes(struct cursor *cursor, char *to, size_t room)
{
    size_t size = (size_t)field_get_number(cursor, room);
    return take(cursor, to, size) ? size : 0;
}

void field_get_text(struct cursor *cursor, char *to, size_t room)
{
    size_t size = field_get_bytes(cursor, to, room - 1);
    to[size] = '\0';
    cursor->failed |= strlen(to) != size;
}

bool field_finished(const struct cursor *cursor)
{
    return !cursor->failed && cursor->size == 0;
}
