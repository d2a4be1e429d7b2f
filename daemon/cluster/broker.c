#include "cluster/broker.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/table.h"
#include "cluster/courier.h"

#include <inttypes.h>
#include <string.h>

/* The digit is the protocol's revision: releases that cannot talk do not meet. */
#define ROOT "spoold1"
#define PRESENCE_SUBJECT ROOT ".machines"
#define ADDRESS_SUBJECT ROOT ".to.%016" PRIx64
#define QUEUE_SUBJECT ROOT ".jobs.%s"
#define RECEIPT_PREFIX "$JS.ACK."

/* How often each queue is made again, in case someone has deleted it. */
#define REMAKE_BEATS 20

struct subject {
    char text[256];
};

struct queue_name {
    char text[sizeof ROOT + MANIFEST_NAME_SIZE + sizeof(struct letter_key)];
};

struct broker {
    uv_timer_t beat;
    struct courier *courier;
    struct access access;
    enum broker_side side;
    const struct broker_events *events;
    void *owner;

    uint64_t address;
    struct problem trouble; /* Empty while connected. */
    size_t room;
    uint64_t beats;
    struct buffer made; /* " NAME " for each queue that is known to exist. */
    struct buffer encoded;
    bool warned; /* Of a malformed letter, on this connection. */
};

__attribute__((format(printf, 1, 2))) static struct subject subject(const char *format, ...)
{
    struct subject made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

static void post(struct broker *broker, const char *to, const char *reply, const char *data,
                 size_t size)
{
    if (!broker_trouble(broker))
        courier_send(broker->courier, &(struct parcel){to, reply, data, size, false});
}

static void post_letter(struct broker *broker, const char *to, const char *reply,
                        struct letter *letter)
{
    letter->sender = broker->address;
    broker->encoded.size = 0;
    letter_put(&broker->encoded, letter);
    post(broker, to, reply, broker->encoded.data, broker->encoded.size);
}

/* A version may hold any bytes, and a name may not. */
static struct queue_name use_queue(struct broker *broker, const struct offer *offer)
{
    struct queue_name name;
    snprintf(name.text, sizeof name.text, ROOT "_%s_%s", offer->solver,
             letter_key(table_hash(offer->version)).text);
    struct subject entry = subject(" %s ", name.text);
    if (!broker_trouble(broker) && !strstr(buffer_text(&broker->made), entry.text)) {
        buffer_add_text(&broker->made, entry.text);
        courier_make_queue(broker->courier, name.text, subject(QUEUE_SUBJECT, name.text).text);
    }
    return name;
}

/* A bounce has no body, so the job's number ends the subject that it comes to. */
void broker_send(struct broker *broker, uint64_t address, struct letter letter)
{
    struct subject reply = {""};
    if (letter.type == LETTER_HOLD)
        reply = subject(ADDRESS_SUBJECT ".%" PRIx64, broker->address, letter.job);
    post_letter(broker, subject(ADDRESS_SUBJECT ".0", address).text, reply.text, &letter);
}

void broker_publish(struct broker *broker, struct letter letter)
{
    struct subject to = {PRESENCE_SUBJECT};
    if (letter.type == LETTER_TICKET)
        to = subject(QUEUE_SUBJECT, use_queue(broker, &letter.ticket->wanted).text);
    post_letter(broker, to.text, "", &letter);
}

/* libnats can only pull by blocking on one queue, so this speaks JetStream's API itself. */
void broker_pull(struct broker *broker, const struct offer *offer, size_t count)
{
    struct queue_name name = use_queue(broker, offer);
    SCOPED_BUFFER(request);
    buffer_format(&request, "{\"batch\":%zu,\"expires\":%" PRIu64 "}", count,
                  (uv_timer_get_due_in(&broker->beat) + 1) * 1000000);
    post(broker, subject("$JS.API.CONSUMER.MSG.NEXT.%s.%s", name.text, name.text).text,
         subject(ADDRESS_SUBJECT ".0", broker->address).text, request.data, request.size);
}

void broker_settle(struct broker *broker, const char *receipt, enum settlement settlement)
{
    static const char *const words[] = {[SETTLE_TAKEN] = "+ACK",
                                        [SETTLE_BUSY] = "-NAK",
                                        [SETTLE_UNFIT] = "-NAK {\"delay\":100000000}"};
    post(broker, receipt, "", words[settlement], strlen(words[settlement]));
}

static void on_connected(void *owner, size_t max_payload)
{
    struct broker *broker = owner;
    log_notice("connected to the broker at %s", url_show(&broker->access.url).text);
    broker->trouble.text[0] = '\0';
    broker->room = max_payload < LETTER_MAX_SIZE ? max_payload : LETTER_MAX_SIZE;
    broker->made.size = 0;
    broker->warned = false;
    broker->events->changed(broker->owner);
}

static void set_trouble(struct broker *broker, const char *reason)
{
    bool was_connected = !broker_trouble(broker);
    problem_set(&broker->trouble, "%s", reason[0] ? reason : "it gave no reason");
    if (was_connected)
        broker->events->changed(broker->owner);
}

static void on_failed(void *owner, const char *reason)
{
    struct broker *broker = owner;
    if (strcmp(broker->trouble.text, reason) != 0)
        log_warning("cannot use the broker at %s, and will keep trying: %s",
                    url_show(&broker->access.url).text, reason);
    set_trouble(broker, reason);
}

static void on_arrived(void *owner, const struct parcel *parcel)
{
    struct broker *broker = owner;
    const char *last_dot = strrchr(parcel->subject, '.');
    if (parcel->bounced && last_dot)
        broker->events->bounced(broker->owner, strtoull(last_dot + 1, NULL, 16));
    if (parcel->size == 0)
        return; /* Such as the word that a pull has lapsed. */

    struct letter letter;
    union letter_body body;
    bool queued = strncmp(parcel->reply, RECEIPT_PREFIX, strlen(RECEIPT_PREFIX)) == 0;
    if (letter_get(&letter, &body, parcel->data, parcel->size) &&
        queued == (letter.type == LETTER_TICKET)) {
        broker->events->received(broker->owner, &letter, parcel->reply);
        return;
    }
    if (queued)
        broker_settle(broker, parcel->reply, SETTLE_TAKEN);
    if (!broker->warned)
        log_warning("ignoring malformed messages from the broker, the first on %s",
                    parcel->subject);
    broker->warned = true;
}

static void on_beat(uv_timer_t *beat)
{
    struct broker *broker = beat->data;
    if (++broker->beats % REMAKE_BEATS == 0)
        broker->made.size = 0;
    broker->events->beat(broker->owner);
}

static void start_courier(struct broker *broker, const struct access *access)
{
    static const struct courier_events events = {on_connected, on_failed, on_arrived};
    struct courier_terms terms = {.least_payload = LETTER_LEAST_ROOM,
                                  .max_size = LETTER_MAX_SIZE,
                                  .queue_age = (int64_t)BROKER_QUEUE_BEATS * BROKER_BEAT};
    snprintf(terms.subjects[0], sizeof terms.subjects[0], ADDRESS_SUBJECT ".*", broker->address);
    if (broker->side == BROKER_SPOOL)
        snprintf(terms.subjects[1], sizeof terms.subjects[1], PRESENCE_SUBJECT);
    broker->access = *access;
    broker->courier = courier_open(broker->beat.loop, access, &terms, &events, broker);
}

struct broker *broker_open(uv_loop_t *loop, const struct access *access, enum broker_side side,
                           const struct broker_events *events, void *owner)
{
    struct broker *broker = memory_zeroed(sizeof *broker);
    *broker = (struct broker){.side = side,
                              .events = events,
                              .owner = owner,
                              .trouble = {"connecting"},
                              .room = LETTER_LEAST_ROOM};
    arc4random_buf(&broker->address, sizeof broker->address);
    broker->address |= 1; /* No sender is 0. */
    uv_timer_init(loop, &broker->beat);
    broker->beat.data = broker;
    uv_timer_start(&broker->beat, on_beat, BROKER_BEAT, BROKER_BEAT);
    start_courier(broker, access);
    return broker;
}

void broker_redirect(struct broker *broker, const struct access *access)
{
    if (access_equal(&broker->access, access))
        return;
    courier_close(broker->courier);
    start_courier(broker, access);
    set_trouble(broker, "connecting");
}

uint64_t broker_address(const struct broker *broker)
{
    return broker->address;
}

const struct url *broker_url(const struct broker *broker)
{
    return &broker->access.url;
}

const char *broker_trouble(const struct broker *broker)
{
    return broker->trouble.text[0] ? broker->trouble.text : NULL;
}

size_t broker_room(const struct broker *broker)
{
    return broker->room;
}

static void on_closed(uv_handle_t *handle)
{
    struct broker *broker = handle->data;
    buffer_free(&broker->made);
    buffer_free(&broker->encoded);
    free(broker);
}

void broker_close(struct broker *broker)
{
    courier_close(broker->courier);
    uv_close((uv_handle_t *)&broker->beat, on_closed);
}
