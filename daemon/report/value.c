#include "report/value.h"

#include "base/escape.h"
#include "base/memory.h"
#include "spool/status_file.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

json_t *value_object(void)
{
    return memory_checked(json_object());
}

json_t *value_array(void)
{
    return memory_checked(json_array());
}

json_t *value_text(const char *bytes)
{
    SCOPED_BUFFER(text);
    escape_text(&text, bytes);
    return memory_checked(json_string(buffer_text(&text)));
}

json_t *value_set(json_t *object, const char *key, json_t *value)
{
    return memory_checked(json_object_set_new(object, key, value) == 0 ? value : NULL);
}

json_t *value_append(json_t *array, json_t *value)
{
    return memory_checked(json_array_append_new(array, value) == 0 ? value : NULL);
}

void value_set_text(json_t *object, const char *key, const char *bytes)
{
    value_set(object, key, value_text(bytes));
}

void value_set_count(json_t *object, const char *key, uint64_t count)
{
    value_set(object, key, json_integer((json_int_t)count));
}

void value_set_id(json_t *object, uint64_t id)
{
    value_set(object, "id", json_sprintf("%016" PRIu64, id));
}

const char *value_get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_int_t value_get_count(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

json_t *value_find(const json_t *array, const char *key, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (strcmp(value_get_text(json_array_get(array, i), key), text) == 0)
            return json_array_get(array, i);
    return NULL;
}

const char *value_unescape(struct buffer *bytes, const char *text)
{
    return escape_undo(bytes, text, strlen(text));
}

void value_reescape(struct buffer *to, const char *text)
{
    SCOPED_BUFFER(bytes);
    escape_text(to, value_unescape(&bytes, text));
}

json_t *value_read_snapshot(const struct spool *spool)
{
    SCOPED_BUFFER(text);
    return status_file_read(spool, STATUS_FILE_SNAPSHOT, &text) == 0
               ? json_loadb(text.data, text.size, 0, NULL)
               : NULL;
}

static int add_piece(const char *piece, size_t size, void *to)
{
    buffer_add(to, piece, size);
    return 0;
}

void value_dump(struct buffer *to, const json_t *value)
{
    int error = json_dump_callback(value, add_piece, to, JSON_REAL_PRECISION(15));
    buffer_add_text(memory_checked(error ? NULL : to), "\n");
}
