/* JSON values as the snapshot and `spoolctl status` hold them. Every string in them is escaped as
 * in base/escape.h, so any bytes can be told, and told apart.
 *
 * What makes a value exits when memory is short. What reads one takes NULL or any other type. */
#ifndef REPORT_VALUE_H
#define REPORT_VALUE_H

#include "base/buffer.h"
#include "spool/spool.h"

#include <jansson.h>
#include <stdint.h>

json_t *value_object(void);
json_t *value_array(void);
json_t *value_text(const char *bytes);

/* These take over `value`, and return it. */
json_t *value_set(json_t *object, const char *key, json_t *value);
json_t *value_append(json_t *array, json_t *value);

void value_set_text(json_t *object, const char *key, const char *bytes);
void value_set_count(json_t *object, const char *key, uint64_t count);

/* As a string, since many readers of JSON cannot hold every number of 16 digits. */
void value_set_id(json_t *object, uint64_t id);

/* The member, still escaped; "" if it is no string. */
const char *value_get_text(const json_t *object, const char *key);
json_int_t value_get_count(const json_t *object, const char *key);

/* The first object in the array whose member `key` is this string, or NULL. */
json_t *value_find(const json_t *array, const char *key, const char *text);

/* Replaces the buffer's contents with the bytes that `text` stands for, and returns them. */
const char *value_unescape(struct buffer *bytes, const char *text);

/* Appends text that ought to be escaped already, but that others may have written. */
void value_reescape(struct buffer *to, const char *text);

/* What the daemon last wrote, which may be any JSON at all; or NULL. */
json_t *value_read_snapshot(const struct spool *spool);

/* Appends the value as one line. */
void value_dump(struct buffer *to, const json_t *value);

#endif
