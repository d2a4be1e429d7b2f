#include "cluster/broker.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/table.h"
#include "cluster/nats_thread.h"

#include <inttypes.h>
#include <string.h>

/* The digit is the protocol's revision: releases that cannot talk do not meet. */
#define ROOT "spoold1"
#define PRESENCE_SUBJECT ROOT ".machines"
#define ADDRESS_SUBJECT ROOT ".to.%016" PRIx64
#define QUEUE_SUBJECT ROOT ".jobs.%s"
#define RECEIPT_PREFIX "$JS.ACK."

/* How often each queue is made again, in case someone has deleted it. */
#define REMAKE_HEARTBEATS 20

struct subject {
    char text[256];
};

struct queue_name {
    char text[sizeof ROOT + MANIFEST_NAME_SIZE + sizeof(struct cluster_message_key)];
};

struct broker {
    uv_timer_t heartbeat;
    struct nats_thread *nats_thread; /* NULL while there is no room for one. */
    struct access access;
    enum broker_side side;
    const struct broker_events *events;
    void *owner;

    uint64_t address;
    struct problem trouble; /* Empty while connected. */
    size_t room;
    uint64_t heartbeats;
    struct buffer made; /* " NAME " for each queue that is known to exist. */
    struct buffer encoded;
    bool warned; /* Of a malformed message, on this connection. */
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
        nats_thread_send(broker->nats_thread, &(struct nats_message){to, reply, data, size, false});
}

static void post_message(struct broker *broker, const char *to, const char *reply,
                         struct cluster_message *message)
{
    message->sender = broker->address;
    broker->encoded.size = 0;
    cluster_message_put(&broker->encoded, message);
    post(broker, to, reply, broker->encoded.data, broker->encoded.size);
}

/* A version may hold any bytes, and a name may not. */
static struct queue_name use_queue(struct broker *broker, const struct offer *offer)
{
    struct queue_name name;
    snprintf(name.text, sizeof name.text, ROOT "_%s_%s", offer->solver,
             cluster_message_key(table_hash(offer->version)).text);
    struct subject entry = subject(" %s ", name.text);
    if (!broker_trouble(broker) && !strstr(buffer_text(&broker->made), entry.text)) {
        buffer_add_text(&broker->made, entry.text);
        nats_thread_make_queue(broker->nats_thread, name.text,
                               subject(QUEUE_SUBJECT, name.text).text);
    }
    return name;
}

/* A bounce has no body, so the job's number ends the subject that it comes to. */
void broker_send(struct broker *broker, uint64_t address, struct cluster_message message)
{
    struct subject reply = {""};
    if (message.type == CLUSTER_HOLD)
        reply = subject(ADDRESS_SUBJECT ".%" PRIx64, broker->address, message.job);
    post_message(broker, subject(ADDRESS_SUBJECT ".0", address).text, reply.text, &message);
}

void broker_publish(struct broker *broker, struct cluster_message message)
{
    struct subject to = {PRESENCE_SUBJECT};
    if (message.type == CLUSTER_REQUEST)
        to = subject(QUEUE_SUBJECT, use_queue(broker, &message.request->wanted).text);
    post_message(broker, to.text, "", &message);
}

/* libnats can only pull by blocking on one queue, so this speaks JetStream's API itself. */
void broker_pull(struct broker *broker, const struct offer *offer, size_t count)
{
    struct queue_name name = use_queue(broker, offer);
    SCOPED_BUFFER(request);
    buffer_format(&request, "{\"batch\":%zu,\"expires\":%" PRIu64 "}", count,
                  (uv_timer_get_due_in(&broker->heartbeat) + 1) * 1000000);
    post(broker, subject("$JS.API.CONSUMER.MSG.NEXT.%s.%s", name.text, name.text).text,
         subject(ADDRESS_SUBJECT ".0", broker->address).text, request.data, request.size);
}

void broker_settle(struct broker *broker, const char *receipt, enum settlement settlement)
{
    static const char *const words[] = {[SETTLE_TAKEN] = "+ACK",
                                        [SETTLE_BUSY] = "-NAK",
                                        [SETTLE_UNUSABLE] = "-NAK {\"delay\":100000000}"};
    post(broker, receipt, "", words[settlement], strlen(words[settlement]));
}

static void on_connected(void *owner, size_t max_payload)
{
    struct broker *broker = owner;
    log_notice("connected to the broker at %s", url_show(&broker->access.url).text);
    broker->trouble.text[0] = '\0';
    broker->room = max_payload < CLUSTER_MAX_SIZE ? max_payload : CLUSTER_MAX_SIZE;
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

static void on_arrived(void *owner, const struct nats_message *nats_message)
{
    struct broker *broker = owner;
    const char *last_dot = strrchr(nats_message->subject, '.');
    if (nats_message->bounced && last_dot)
        broker->events->bounced(broker->owner, strtoull(last_dot + 1, NULL, 16));
    if (nats_message->size == 0)
        return; /* Such as the word that a pull has lapsed. */

    struct cluster_message message;
    union cluster_message_body body;
    bool queued = strncmp(nats_message->reply, RECEIPT_PREFIX, strlen(RECEIPT_PREFIX)) == 0;
    if (cluster_message_get(&message, &body, nats_message->data, nats_message->size) &&
        queued == (message.type == CLUSTER_REQUEST)) {
        broker->events->received(broker->owner, &message, nats_message->reply);
        return;
    }
    if (queued)
        broker_settle(broker, nats_message->reply, SETTLE_TAKEN);
    if (!broker->warned)
        log_warning("ignoring malformed messages from the broker, the first on %s",
                    nats_message->subject);
    broker->warned = true;
}

static void start_nats_thread(struct broker *broker)
{
    static const struct nats_thread_events events = {on_connected, on_failed, on_arrived};
    struct nats_thread_terms terms = {.least_payload = CLUSTER_LEAST_ROOM,
                                      .max_size = CLUSTER_MAX_SIZE,
                                      .queue_age =
                                          (int64_t)BROKER_QUEUE_HEARTBEATS * BROKER_HEARTBEAT};
    snprintf(terms.subjects[0], sizeof terms.subjects[0], ADDRESS_SUBJECT ".*", broker->address);
    if (broker->side == BROKER_SPOOL)
        snprintf(terms.subjects[1], sizeof terms.subjects[1], PRESENCE_SUBJECT);
    struct problem problem;
    broker->nats_thread = nats_thread_open(broker->heartbeat.loop, &broker->access, &terms, &events,
                                           broker, &problem);
    if (!broker->nats_thread)
        on_failed(broker, problem.text);
}

static void on_heartbeat(uv_timer_t *heartbeat)
{
    struct broker *broker = heartbeat->data;
    if (!broker->nats_thread)
        start_nats_thread(broker);
    if (++broker->heartbeats % REMAKE_HEARTBEATS == 0)
        broker->made.size = 0;
    broker->events->heartbeat(broker->owner);
}

struct broker *broker_open(uv_loop_t *loop, const struct access *access, enum broker_side side,
                           const struct broker_events *events, void *owner)
{
    struct broker *broker = memory_zeroed(sizeof *broker);
    *broker = (struct broker){.access = *access,
                              .side = side,
                              .events = events,
                              .owner = owner,
                              .trouble = {"connecting"},
                              .room = CLUSTER_LEAST_ROOM};
    arc4random_buf(&broker->address, sizeof broker->address);
    broker->address |= 1; /* No sender is 0. */
    uv_timer_init(loop, &broker->heartbeat);
    broker->heartbeat.data = broker;
    uv_timer_start(&broker->heartbeat, on_heartbeat, BROKER_HEARTBEAT, BROKER_HEARTBEAT);
    start_nats_thread(broker);
    return broker;
}

void broker_redirect(struct broker *broker, const struct access *access)
{
    if (access_equal(&broker->access, access))
        return;
    nats_thread_close(broker->nats_thread);
    broker->access = *access;
    set_trouble(broker, "connecting");
    start_nats_thread(broker);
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
    nats_thread_close(broker->nats_thread);
    uv_close((uv_handle_t *)&broker->heartbeat, on_closed);
}
