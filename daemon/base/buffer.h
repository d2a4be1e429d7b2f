/* Bytes that grow at the end. A zeroed buffer is empty and ready. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

struct buffer {
    char *data;
    size_t size, capacity;
};

/* Makes room for `size` more bytes and returns it. The caller adds what it used to ->size. */
char *buffer_room(struct buffer *buffer, size_t size);

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
__attribute__((format(printf, 2, 3))) void buffer_format(struct buffer *buffer, const char *format,
                                                         ...);
__attribute__((format(printf, 2, 0))) void buffer_vformat(struct buffer *buffer, const char *format,
                                                          va_list arguments);

/* The contents as a string, valid until the next change. */
char *buffer_text(struct buffer *buffer);

void buffer_drop_front(struct buffer *buffer, size_t size);
void buffer_free(struct buffer *buffer);

/* Declares an empty buffer that is freed at the end of its block. */
#define SCOPED_BUFFER(name) __attribute__((cleanup(buffer_free))) struct buffer name = {0}

#endif
