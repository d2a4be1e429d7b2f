#include "wire/message.h"

/* "spoold" and the protocol's revision fill the bytes above the type, so that stray output on the
 * socket, or a worker of another revision, is not taken for a message. */
#define MARK UINT64_C(0x73706f6f6c640200)

#define GET_TEXT(cursor, array) field_get_text(cursor, array, sizeof(array))

void message_put_header(struct buffer *to, struct message_header header)
{
    field_put_number(to, MARK + header.type);
    field_put_number(to, header.serial);
    field_put_number(to, header.size);
}

bool message_get_header(const char data[static MESSAGE_HEADER_SIZE], struct message_header *header)
{
    struct cursor cursor = {.data = data, .size = MESSAGE_HEADER_SIZE};
    uint64_t type = field_get_number(&cursor, UINT64_MAX) - MARK;
    if (type > MESSAGE_TRIM)
        return false;
    header->type = (enum message_type)type;
    header->serial = field_get_number(&cursor, UINT64_MAX);
    header->size = field_get_number(&cursor, type == MESSAGE_RESULT ? INT64_MAX : MESSAGE_MAX_BODY);
    return field_finished(&cursor);
}

void message_put(struct buffer *to, enum message_type type, uint64_t serial, const char *body,
                 size_t size)
{
    message_put_header(to, (struct message_header){type, serial, size});
    buffer_add(to, body, size);
}

static void put_words(struct buffer *to, const struct words *words)
{
    field_put_bytes(to, words->data, words->size);
}

static void get_words(struct cursor *cursor, struct words *words)
{
    words->size = field_get_bytes(cursor, words->data, sizeof words->data);
    if (words->size > 0 && words->data[words->size - 1] != '\0') {
        cursor->failed = true;
        words->size = 0;
    }
}

void message_put_setup(struct buffer *to, const struct setup *setup)
{
    field_put_text(to, setup->path);
    put_words(to, &setup->program.command);
    put_words(to, &setup->program.read);
    put_words(to, &setup->program.env);
    put_words(to, &setup->hidden);
    field_put_text(to, setup->temporary);
    field_put_text(to, setup->results);
    field_put_number(to, setup->memory);
    field_put_number(to, setup->max_input);
    field_put_number(to, setup->max_output);
}

void message_get_setup(struct cursor *cursor, struct setup *setup)
{
    GET_TEXT(cursor, setup->path);
    get_words(cursor, &setup->program.command);
    get_words(cursor, &setup->program.read);
    get_words(cursor, &setup->program.env);
    get_words(cursor, &setup->hidden);
    GET_TEXT(cursor, setup->temporary);
    GET_TEXT(cursor, setup->results);
    setup->memory = field_get_number(cursor, SIZE_MAX / 4);
    setup->max_input = field_get_number(cursor, SIZE_MAX / 4);
    setup->max_output = field_get_number(cursor, SIZE_MAX / 4);
}

void message_put_greeting(struct buffer *to, const struct greeting *greeting)
{
    const struct manifest *manifest = &greeting->manifest;
    field_put_number(to, greeting->has_landlock);
    field_put_number(to, greeting->one_job);
    field_put_text(to, manifest->name);
    field_put_text(to, manifest->version);
    field_put_text(to, manifest->summary);
    field_put_number(to, manifest->has_probe);
    field_put_number(to, manifest->has_complete);
    field_put_number(to, manifest->has_generate);
    field_put_number(to, manifest->reusable);
    field_put_number(to, manifest->option_count);
    for (size_t i = 0; i < manifest->option_count; i++) {
        const struct manifest_option *option = &manifest->options[i];
        field_put_text(to, option->name);
        field_put_text(to, option->help);
        field_put_text(to, option->default_value);
        field_put_text(to, option->choices);
        field_put_number(to, option->type);
        field_put_number(to, (uint64_t)option->min);
        field_put_number(to, (uint64_t)option->max);
    }
}

void message_get_greeting(struct cursor *cursor, struct greeting *greeting)
{
    struct manifest *manifest = &greeting->manifest;
    greeting->has_landlock = field_get_number(cursor, true);
    greeting->one_job = field_get_number(cursor, true);
    GET_TEXT(cursor, manifest->name);
    GET_TEXT(cursor, manifest->version);
    GET_TEXT(cursor, manifest->summary);
    manifest->has_probe = field_get_number(cursor, true);
    manifest->has_complete = field_get_number(cursor, true);
    manifest->has_generate = field_get_number(cursor, true);
    manifest->reusable = field_get_number(cursor, true);
    manifest->option_count = (size_t)field_get_number(cursor, MANIFEST_MAX_OPTIONS);
    for (size_t i = 0; i < manifest->option_count; i++) {
        struct manifest_option *option = &manifest->options[i];
        GET_TEXT(cursor, option->name);
        GET_TEXT(cursor, option->help);
        GET_TEXT(cursor, option->default_value);
        GET_TEXT(cursor, option->choices);
        option->type = (uint32_t)field_get_number(cursor, UINT32_MAX);
        option->min = (int64_t)field_get_number(cursor, UINT64_MAX);
        option->max = (int64_t)field_get_number(cursor, UINT64_MAX);
    }
    struct problem ignored; /* An honest worker has checked already, and sent UNUSABLE instead. */
    cursor->failed |= !manifest_check(manifest, &ignored);
}

void message_put_failure(struct buffer *to, enum verdict verdict,
                         const struct diagnostic *diagnostic)
{
    field_put_number(to, verdict);
    field_put_text(to, diagnostic->message);
    field_put_number(to, diagnostic->line);
    field_put_number(to, diagnostic->column);
    field_put_bytes(to, diagnostic->excerpt, diagnostic->excerpt_size);
    field_put_number(to, diagnostic->caret);
    field_put_number(to, diagnostic->cut_before);
    field_put_number(to, diagnostic->cut_after);
}

enum verdict message_get_failure(struct cursor *cursor, struct diagnostic *diagnostic)
{
    *diagnostic = (struct diagnostic){0};
    enum verdict verdict = (enum verdict)field_get_number(cursor, VERDICT_POSTPONED);
    cursor->failed |= verdict == VERDICT_SOLVED;
    GET_TEXT(cursor, diagnostic->message);
    diagnostic->line = field_get_number(cursor, UINT64_MAX);
    diagnostic->column = field_get_number(cursor, UINT64_MAX);
    diagnostic->excerpt_size =
        field_get_bytes(cursor, diagnostic->excerpt, sizeof diagnostic->excerpt);
    diagnostic->caret = (size_t)field_get_number(cursor, diagnostic->excerpt_size);
    diagnostic->cut_before = field_get_number(cursor, true);
    diagnostic->cut_after = field_get_number(cursor, true);
    return verdict;
}
