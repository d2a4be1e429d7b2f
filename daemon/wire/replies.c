#include "wire/replies.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define READ_SIZE ((size_t)16 << 10)

char *replies_room(struct replies *replies, size_t *size)
{
    if (replies->result) {
        *size = (size_t)replies->header.size - replies->result_size;
        return replies->result + replies->result_size;
    }
    buffer_drop_front(&replies->received, replies->taken);
    replies->taken = 0;
    *size = READ_SIZE;
    return buffer_room(&replies->received, READ_SIZE);
}

void replies_fill(struct replies *replies, size_t size)
{
    if (replies->result)
        replies->result_size += size;
    else
        replies->received.size += size;
}

static bool decode(struct reply *reply, const char *body, uint64_t max_result)
{
    struct cursor cursor = {.data = body, .size = (size_t)reply->header.size};
    switch (reply->header.type) {
    case MESSAGE_READY:
        message_get_greeting(&cursor, &reply->greeting);
        break;
    case MESSAGE_UNUSABLE:
        field_get_text(&cursor, reply->diagnostic.message, sizeof reply->diagnostic.message);
        break;
    case MESSAGE_SCORE:
        reply->number = field_get_number(&cursor, SPOOLD_PROBE_MAX);
        break;
    case MESSAGE_FAILURE:
        reply->verdict = message_get_failure(&cursor, &reply->diagnostic);
        break;
    case MESSAGE_RESULT_FILE:
        reply->number = field_get_number(&cursor, max_result);
        break;
    case MESSAGE_STARTED:
        break;
    default:
        return false;
    }
    return field_finished(&cursor);
}

static enum replies_status continue_result(struct replies *replies, struct reply *reply)
{
    if (replies->result_size < replies->header.size)
        return REPLIES_NEED_MORE;
    reply->header = replies->header;
    reply->result = replies->result;
    replies->result = NULL;
    return REPLIES_GOT;
}

/* Faulting a large block in by small pages costs more than filling it. */
static char *allocate_result(size_t size)
{
    if (size < 2 * HUGE_PAGE)
        return malloc(size + 1);
    void *block;
    if (posix_memalign(&block, HUGE_PAGE, size) != 0)
        return NULL;
    madvise(block, size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE); /* Only a hint. */
    return block;
}

/* A result gets a block of its own, and whatever of it has yet to come is read straight there. */
static enum replies_status start_result(struct replies *replies, struct reply *reply,
                                        const char *body, size_t present)
{
    if (reply->header.size > replies->max_result)
        return REPLIES_GARBLED;
    size_t size = (size_t)reply->header.size;
    replies->result = allocate_result(size);
    if (!replies->result)
        return REPLIES_NO_MEMORY;
    replies->header = reply->header;
    replies->result_size = present < size ? present : size;
    memcpy(replies->result, body, replies->result_size);
    replies->taken += MESSAGE_HEADER_SIZE + replies->result_size;
    return continue_result(replies, reply);
}

enum replies_status replies_next(struct replies *replies, struct reply *reply)
{
    if (replies->result)
        return continue_result(replies, reply);
    if (replies->received.size - replies->taken < MESSAGE_HEADER_SIZE)
        return REPLIES_NEED_MORE;

    const char *start = replies->received.data + replies->taken;
    const char *body = start + MESSAGE_HEADER_SIZE;
    size_t present = replies->received.size - replies->taken - MESSAGE_HEADER_SIZE;
    if (!message_get_header(start, &reply->header))
        return REPLIES_GARBLED;
    if (reply->header.type == MESSAGE_RESULT)
        return start_result(replies, reply, body, present);
    if (present < reply->header.size)
        return REPLIES_NEED_MORE;
    replies->taken += MESSAGE_HEADER_SIZE + (size_t)reply->header.size;
    return decode(reply, body, replies->max_result) ? REPLIES_GOT : REPLIES_GARBLED;
}

bool replies_amid_result(const struct replies *replies)
{
    return replies->result != NULL;
}

void replies_free(struct replies *replies)
{
    buffer_free(&replies->received);
    free(replies->result);
    replies->result = NULL;
}
