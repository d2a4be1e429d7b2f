#include "cluster/letter.h"

#include "cluster/fit.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* "spoolC" and the protocol's revision fill the bytes above the type. */
#define MARK UINT64_C(0x73706f6f6c430100)

#define GET_TEXT(cursor, array) field_get_text(cursor, array, sizeof(array))

struct letter_key letter_key(uint64_t number)
{
    struct letter_key key;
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
    presence->workers = (size_t)field_get_number(cursor, LETTER_MAX_WORKERS);
    presence->busy = (size_t)field_get_number(cursor, LETTER_MAX_WORKERS);
    presence->offer_count = (size_t)field_get_number(cursor, LETTER_MAX_OFFERS);
    for (size_t i = 0; i < presence->offer_count; i++)
        get_offer(cursor, &presence->offers[i]);
}

static void put_ticket(struct buffer *to, const struct ticket *ticket)
{
    put_offer(to, &ticket->wanted);
    put_limits(to, &ticket->needs);
    field_put_text(to, ticket->options);
}

static void get_ticket(struct cursor *cursor, struct ticket *ticket, const struct piece *input)
{
    get_offer(cursor, &ticket->wanted);
    get_limits(cursor, &ticket->needs, true);
    GET_TEXT(cursor, ticket->options);
    cursor->failed |= input->offset != 0 || (input->size != 0 && input->size != input->total) ||
                      input->total > (uint64_t)ticket->needs.max_input ||
                      fit_shortfall(&ticket->wanted.limits, &ticket->needs);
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

void letter_put(struct buffer *to, const struct letter *letter)
{
    field_put_number(to, MARK + letter->type);
    field_put_number(to, letter->sender);
    field_put_number(to, letter->job);
    field_put_number(to, letter->nanoseconds);
    field_put_number(to, letter->spoken);
    put_piece(to, &letter->piece);
    if (letter->type == LETTER_PRESENCE)
        put_presence(to, letter->presence);
    else if (letter->type == LETTER_TICKET)
        put_ticket(to, letter->ticket);
    else if (letter->type == LETTER_FAILURE)
        message_put_failure(to, letter->failure->verdict, &letter->failure->diagnostic);
    else if (letter->type == LETTER_DECLINE)
        put_limits(to, letter->needs);
}

bool letter_get(struct letter *letter, union letter_body *body, const char *data, size_t size)
{
    struct cursor cursor = {.data = data, .size = size, .failed = size > LETTER_MAX_SIZE};
    uint64_t type = field_get_number(&cursor, UINT64_MAX) - MARK;
    if (type > LETTER_DROP)
        return false;
    *letter = (struct letter){.type = (enum letter_type)type};
    letter->sender = field_get_number(&cursor, UINT64_MAX);
    letter->job = field_get_number(&cursor, UINT64_MAX);
    letter->nanoseconds = field_get_number(&cursor, INT64_MAX);
    letter->spoken = field_get_number(&cursor, UINT64_MAX);
    get_piece(&cursor, &letter->piece);
    if (type == LETTER_PRESENCE) {
        get_presence(&cursor, &body->presence);
        letter->presence = &body->presence;
    } else if (type == LETTER_TICKET) {
        get_ticket(&cursor, &body->ticket, &letter->piece);
        letter->ticket = &body->ticket;
    } else if (type == LETTER_FAILURE) {
        body->failure.verdict = message_get_failure(&cursor, &body->failure.diagnostic);
        letter->failure = &body->failure;
    } else if (type == LETTER_DECLINE) {
        get_limits(&cursor, &body->needs, true);
        letter->needs = &body->needs;
    }
    return field_finished(&cursor) && letter->sender != 0;
}

size_t letter_ticket_room(const struct ticket *ticket, size_t room)
{
    size_t fixed = sizeof ticket->wanted + sizeof ticket->needs + 3 * FIELD_NUMBER_SIZE;
    return room - LETTER_PIECE_OVERHEAD - fixed - strlen(ticket->options);
}

struct piece letter_cut(uint64_t total, uint64_t offset, size_t room)
{
    size_t most = room - LETTER_PIECE_OVERHEAD;
    return (struct piece){total, offset, NULL,
                          total - offset < most ? (size_t)(total - offset) : most};
}
