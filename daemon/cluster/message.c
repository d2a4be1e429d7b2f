#include "cluster/message.h"

#include "cluster/limits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* "spoolC" and the protocol's revision fill the bytes above the type. */
#define MARK UINT64_C(0x73706f6f6c430100)

#define GET_TEXT(cursor, array) field_get_text(cursor, array, sizeof(array))

struct cluster_message_key cluster_message_key(uint64_t number)
{
    struct cluster_message_key key;
    snprintf(key.text, sizeof key.text, "%016" PRIx64, number);
    return key;
}

static void put_limits(struct buffer *to, const struct limits *limits)
{
    for (const struct limit_row *row = limit_rows; row->key; row++)
        field_put_number(to, (uint64_t)limits_get(limits, row));
}

/* Needs may be zero; limits that a worker will get are within the settings' bounds. */
static void get_limits(struct cursor *cursor, struct limits *limits, bool are_needs)
{
    for (const struct limit_row *row = limit_rows; row->key; row++) {
        int64_t value = (int64_t)field_get_number(cursor, (uint64_t)row->max);
        cursor->failed |= !are_needs && value < row->min;
        limits_put(limits, row, value);
    }
}

static void put_offer(struct buffer *to, const struct offer *offer)
{
    field_put_text(to, offer->solver);
    field_put_text(to, offer->version);
    put_limits(to, &offer->limits);
}

static void get_offer(struct cursor *cursor, struct offer *offer)
{
    GET_TEXT(cursor, offer->solver);
    GET_TEXT(cursor, offer->version);
    get_limits(cursor, &offer->limits, false);
    cursor->failed |= !manifest_name_valid(offer->solver);
}

static void put_presence(struct buffer *to, const struct presence *presence)
{
    field_put_text(to, presence->name);
    field_put_number(to, presence->workers);
    field_put_number(to, presence->busy);
    field_put_number(to, presence->offer_count);
    for (size_t i = 0; i < presence->offer_count; i++)
        put_offer(to, &presence->offers[i]);
}

static void get_presence(struct cursor *cursor, struct presence *presence)
{
    GET_TEXT(cursor, presence->name);
    presence->workers = (size_t)field_get_number(cursor, CLUSTER_MAX_WORKERS);
    presence->busy = (size_t)field_get_number(cursor, CLUSTER_MAX_WORKERS);
    presence->offer_count = (size_t)field_get_number(cursor, CLUSTER_MAX_OFFERS);
    for (size_t i = 0; i < presence->offer_count; i++)
        get_offer(cursor, &presence->offers[i]);
}

static void put_request(struct buffer *to, const struct request *request)
{
    put_offer(to, &request->wanted);
    put_limits(to, &request->needs);
    field_put_text(to, request->options);
}

static void get_request(struct cursor *cursor, struct request *request, const struct piece *input)
{
    get_offer(cursor, &request->wanted);
    get_limits(cursor, &request->needs, true);
    GET_TEXT(cursor, request->options);
    cursor->failed |= input->offset != 0 || (input->size != 0 && input->size != input->total) ||
                      input->total > (uint64_t)request->needs.max_input ||
                      machine_limits_shortfall(&request->wanted.limits, &request->needs);
}

static void put_piece(struct buffer *to, const struct piece *piece)
{
    field_put_number(to, piece->total);
    field_put_number(to, piece->offset);
    field_put_bytes(to, piece->data, piece->size);
}

/* The bytes stay where they are. */
static void get_piece(struct cursor *cursor, struct piece *piece)
{
    piece->total = field_get_number(cursor, SIZE_MAX / 4);
    piece->offset = field_get_number(cursor, piece->total);
    size_t size = (size_t)field_get_number(cursor, piece->total - piece->offset);
    cursor->failed |= size > cursor->size;
    piece->data = cursor->data;
    piece->size = cursor->failed ? 0 : size;
    cursor->data += piece->size;
    cursor->size -= piece->size;
}

void cluster_message_put(struct buffer *to, const struct cluster_message *message)
{
    field_put_number(to, MARK + message->type);
    field_put_number(to, message->sender);
    field_put_number(to, message->job);
    field_put_number(to, message->nanoseconds);
    field_put_number(to, message->spoken);
    put_piece(to, &message->piece);
    if (message->type == CLUSTER_PRESENCE)
        put_presence(to, message->presence);
    else if (message->type == CLUSTER_REQUEST)
        put_request(to, message->request);
    else if (message->type == CLUSTER_FAILURE)
        message_put_failure(to, message->failure->verdict, &message->failure->diagnostic);
    else if (message->type == CLUSTER_DECLINE)
        put_limits(to, message->needs);
}

bool cluster_message_get(struct cluster_message *message, union cluster_message_body *body,
                         const char *data, size_t size)
{
    struct cursor cursor = {.data = data, .size = size, .failed = size > CLUSTER_MAX_SIZE};
    uint64_t type = field_get_number(&cursor, UINT64_MAX) - MARK;
    if (type > CLUSTER_DROP)
        return false;
    *message = (struct cluster_message){.type = (enum cluster_message_type)type};
    message->sender = field_get_number(&cursor, UINT64_MAX);
    message->job = field_get_number(&cursor, UINT64_MAX);
    message->nanoseconds = field_get_number(&cursor, INT64_MAX);
    message->spoken = field_get_number(&cursor, UINT64_MAX);
    get_piece(&cursor, &message->piece);
    if (type == CLUSTER_PRESENCE) {
        get_presence(&cursor, &body->presence);
        message->presence = &body->presence;
    } else if (type == CLUSTER_REQUEST) {
        get_request(&cursor, &body->request, &message->piece);
        message->request = &body->request;
    } else if (type == CLUSTER_FAILURE) {
        body->failure.verdict = message_get_failure(&cursor, &body->failure.diagnostic);
        message->failure = &body->failure;
    } else if (type == CLUSTER_DECLINE) {
        get_limits(&cursor, &body->needs, true);
        message->needs = &body->needs;
    }
    return field_finished(&cursor) && message->sender != 0;
}

size_t cluster_message_request_room(const struct request *request, size_t room)
{
    size_t fixed = sizeof request->wanted + sizeof request->needs + 3 * FIELD_NUMBER_SIZE;
    return room - CLUSTER_PIECE_OVERHEAD - fixed - strlen(request->options);
}

struct piece cluster_message_cut(uint64_t total, uint64_t offset, size_t room)
{
    size_t most = room - CLUSTER_PIECE_OVERHEAD;
    return (struct piece){total, offset, NULL,
                          total - offset < most ? (size_t)(total - offset) : most};
}
