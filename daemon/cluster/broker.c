#include "cluster/broker.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/table.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>
#include <sys/param.h>

#define PRESENCE_SUBJECT "spoold1.machines"
#define QUEUE_PREFIX "spoold1.queue."
#define INBOX_PREFIX "spoold1.to."
#define ACK_PREFIX "$JS.ACK."

#define CHECK_HEARTBEATS 4  /* Between questions about the stream and each consumer. */
#define RESET_HEARTBEATS 28 /* Without an answer. It is longer than an election. */
#define IDLE_HEARTBEATS 120 /* Until a consumer that gets no jobs is left alone. */
#define WARNING_HEARTBEATS 20
#define OUTAGE_LEASES 3
#define MAX_PENDING 65536 /* Pulls, and leased jobs, of all machines together. */

/* An inbox's subject ends in one of these letters, and an id. */
enum inbox { DIRECT = 'M', BOUNCE = 'B', PUBACK = 'P', STREAM = 'S', CONSUMER = 'C', SINK = '_' };

/* JetStream's err_code. */
enum { JS_UNAVAILABLE = 10008, JS_NO_CONSUMER = 10014, JS_EXISTS = 10058, JS_NO_STREAM = 10059 };
enum { JS_STREAM_OFFLINE = 10118, JS_CONSUMER_OFFLINE = 10119, JS_MAX_ACK_PENDING = 10121 };

/* What a stream can give up to meet a broker's limits. Every combination is tried, in order. */
enum { WITH_MAX_BYTES = 1, ON_DISK = 2, ONE_REPLICA = 4, STREAM_VARIANTS = 8 };

struct subject {
    char text[NATS_SUBJECT_SIZE];
};

struct consumer {
    struct table_node entry;
    struct subject name;
    bool exists;
    unsigned silence, idle; /* Heartbeats. */
    struct problem refusal; /* Or empty. */
};

struct broker {
    uv_timer_t heartbeat;
    const struct broker_events *events;
    void *owner;
    struct connection_options options;
    struct connection *connection; /* NULL between attempts. */
    struct buffer body;
    bool connected, saw_malformed;
    uint64_t address, heartbeats, warn_until;
    uint64_t logged[ACCESS_MAX_URLS]; /* A hash of each node's last error. */
    struct problem error, warning;    /* The error is empty while the broker can be used. */
    size_t max_payload, max_batch, max_ack_pending;
    unsigned silence; /* Heartbeats since the stream was heard of. */
    uint64_t created; /* A hash of when that was made. */
    struct table consumers;
};

struct reply {
    json_t *json;
    json_int_t code; /* 0 for a success. */
    const char *description;
    bool temporary;
};

static struct subject inbox(uint64_t address, enum inbox kind, const char *id)
{
    struct subject made;
    snprintf(made.text, sizeof made, INBOX_PREFIX "%016" PRIx64 ".%c%s", address, kind, id);
    return made;
}

/* A version may hold any bytes, and a name may not. */
static struct subject consumer_name(const char *prefix, const struct offer *offer)
{
    struct subject made;
    snprintf(made.text, sizeof made, "%s%s_%" PRIx64, prefix, offer->solver,
             table_hash(offer->version));
    return made;
}

/* Sending */

static void send_body(struct broker *broker, const char *to, const char *reply)
{
    struct nats_message message = {to, reply, "", broker->body.data, broker->body.size};
    if (broker->connected)
        connection_send(broker->connection, &message);
    broker->body.size = 0;
}

/* Sends the body to JetStream's API, which libnats could only call by blocking. */
static void call(struct broker *broker, const char *verb, const char *consumer, enum inbox kind,
                 const char *id)
{
    char to[2 * NATS_SUBJECT_SIZE];
    snprintf(to, sizeof to, "$JS.API.%s.spoold%s%s", verb, consumer[0] ? "." : "", consumer);
    send_body(broker, to, inbox(broker->address, kind, id).text);
}

void broker_send(struct broker *broker, uint64_t address, struct cluster_message message)
{
    message.sender = broker->address;
    cluster_message_put(&broker->body, message);
    if (broker->body.size > broker->max_payload) {
        message.chunk.size = broker->body.size = 0;
        cluster_message_put(&broker->body, message);
    }
    struct subject reply = inbox(broker->address, address ? BOUNCE : PUBACK, message.job);
    if (message.type == CLUSTER_PRESENCE)
        send_body(broker, PRESENCE_SUBJECT, "");
    else if (message.type == CLUSTER_REQUEST)
        send_body(broker, consumer_name(QUEUE_PREFIX, &message.request->wanted).text, reply.text);
    else
        send_body(broker, inbox(address, DIRECT, "").text,
                  message.type == CLUSTER_PROGRESS ? reply.text : "");
}

void broker_delete(struct broker *broker, uint64_t sequence)
{
    buffer_format(&broker->body, "{\"seq\":%" PRIu64 ",\"no_erase\":true}", sequence);
    call(broker, "STREAM.MSG.DELETE", "", SINK, "");
}

void broker_pull(struct broker *broker, const struct offer *offer, size_t count)
{
    for (size_t asked = 0; broker->connected && asked < count; asked += broker->max_batch) {
        buffer_format(&broker->body, "{\"batch\":%zu,\"expires\":%" PRIu64 "000000}",
                      MIN(count - asked, broker->max_batch),
                      uv_timer_get_due_in(&broker->heartbeat) + 1);
        call(broker, "CONSUMER.MSG.NEXT", consumer_name("", offer).text, DIRECT, "");
    }
}

void broker_ack(struct broker *broker, const char *ack_subject, const char *ack)
{
    buffer_add_text(&broker->body, ack);
    send_body(broker, ack_subject, "");
}

/* Errors */

static void set_error(struct broker *broker, const char *context, const char *reason)
{
    bool was_usable = !broker->error.text[0];
    problem_set(&broker->error, "%s%s", context, reason[0] ? reason : "it gave no reason");
    if (broker->logged[broker->options.node] != table_hash(reason))
        log_warning("cannot use the broker at %s, and will keep trying: %s",
                    broker_state(broker).url, broker->error.text);
    broker->logged[broker->options.node] = table_hash(reason);
    if (was_usable)
        broker->events->changed(broker->owner);
}

/* One warning stands until its cause is gone, so that two do not take turns in the log. */
static void warn(struct broker *broker, const struct problem *warning)
{
    if (broker->heartbeats >= broker->warn_until) {
        broker->warning = *warning;
        log_warning("%s", warning->text);
    }
    if (strcmp(broker->warning.text, warning->text) == 0)
        broker->warn_until = broker->heartbeats + WARNING_HEARTBEATS;
}

static void disconnect(struct broker *broker)
{
    if (broker->connection)
        connection_close(broker->connection);
    broker->connection = NULL;
    broker->connected = false;
    for (struct table_node *entry; (entry = table_next(&broker->consumers, NULL)); free(entry))
        table_remove(&broker->consumers, entry);
    table_free(&broker->consumers);
}

static void on_failed(void *owner, const char *reason)
{
    set_error(owner, "", reason);
    disconnect(owner);
}

/* The stream and its consumers */

static void put_stream(struct broker *broker, const char *verb, uint64_t variant, enum inbox kind)
{
    buffer_format(&broker->body,
                  "{\"name\":\"spoold\",\"subjects\":[\"" QUEUE_PREFIX "*\"],\"discard\":\"new\","
                  "\"retention\":\"workqueue\",\"max_age\":86400000000000,\"storage\":\"%s\","
                  "\"max_bytes\":%d,\"num_replicas\":%d}",
                  variant & ON_DISK ? "file" : "memory", variant & WITH_MAX_BYTES ? 16 << 20 : -1,
                  variant & ONE_REPLICA ? 1 : 3);
    call(broker, verb, "", kind, (char[]){(char)('1' + variant), '\0'});
}

static void check_consumer(struct broker *broker, const struct consumer *consumer)
{
    const char *name = consumer->name.text;
    if (!consumer->exists)
        buffer_format(&broker->body,
                      "{\"stream_name\":\"spoold\",\"config\":{\"durable_name\":\"%s\","
                      "\"filter_subject\":\"" QUEUE_PREFIX "%s\",\"ack_policy\":\"explicit\","
                      "\"ack_wait\":%" PRId64 "000000,\"max_ack_pending\":%zu,\"max_waiting\":%d,"
                      "\"inactive_threshold\":3600000000000}}",
                      name, name, broker->options.access.lease, broker->max_ack_pending,
                      MAX_PENDING);
    const char *verb = consumer->exists ? "CONSUMER.INFO" : "CONSUMER.DURABLE.CREATE";
    call(broker, verb, name, CONSUMER, name);
}

const char *broker_use_consumer(struct broker *broker, const struct offer *offer)
{
    struct subject name = consumer_name("", offer);
    struct consumer *consumer = (struct consumer *)table_find(&broker->consumers, name.text);
    if (!consumer) {
        consumer = memory_zeroed(sizeof *consumer);
        consumer->name = name;
        table_add(&broker->consumers, &consumer->entry, consumer->name.text);
        check_consumer(broker, consumer);
    }
    consumer->idle = 0;
    if (consumer->refusal.text[0])
        warn(broker, &consumer->refusal);
    return consumer->refusal.text[0] ? consumer->refusal.text : NULL;
}

/* A server names its limit only in words, at their end. */
static size_t limit_in(const char *description)
{
    return strchr(description, ' ') ? strtoul(strrchr(description, ' '), NULL, 10) : 0;
}

static void on_consumer_reply(struct broker *broker, struct consumer *consumer, struct reply reply)
{
    consumer->exists = reply.code == 0;
    consumer->silence = 0;
    consumer->refusal.text[0] = '\0';
    if (reply.code == JS_MAX_ACK_PENDING)
        broker->max_ack_pending = limit_in(reply.description);
    else if (reply.code && reply.code != JS_NO_CONSUMER && reply.code != JS_NO_STREAM)
        problem_set(&consumer->refusal, "the broker refuses the consumer %s: %s",
                    consumer->name.text, reply.description);
}

static void on_stream_found(struct broker *broker, json_t *info)
{
    const char *created = "", *storage = "", *cluster = NULL;
    json_int_t replicas = 0, max_bytes = 0;
    json_unpack(info, "{s:s, s:{s:I, s:I, s:s}, s:{s:s}}", "created", &created, "config",
                "num_replicas", &replicas, "max_bytes", &max_bytes, "storage", &storage, "cluster",
                "name", &cluster);
    unsigned variant = (max_bytes > 0 ? WITH_MAX_BYTES : 0) | (storage[0] == 'f' ? ON_DISK : 0);
    if (broker->events->published && cluster && replicas == 1) /* A node may have been down. */
        put_stream(broker, "STREAM.UPDATE", variant, SINK);
    bool changed = broker->error.text[0] || broker->created != table_hash(created);
    if (broker->error.text[0])
        log_notice("connected to the broker at %s", broker_state(broker).url);
    broker->error.text[0] = '\0';
    broker->logged[broker->options.node] = 0;
    broker->created = table_hash(created);
    if (changed)
        broker->events->changed(broker->owner);
}

/* `tried` is how many variants a daemon has tried to make. A machine makes none. */
static void on_stream_reply(struct broker *broker, uint64_t tried, struct reply reply)
{
    if (!reply.temporary)
        broker->silence = 0;
    if (!reply.code || (reply.code == JS_NO_STREAM && !broker->events->published))
        on_stream_found(broker, reply.json);
    else if (tried == 0 ? reply.code == JS_NO_STREAM : tried < STREAM_VARIANTS && !reply.temporary)
        put_stream(broker, "STREAM.CREATE", tried, STREAM);
    else if (reply.code != JS_EXISTS) /* Or else another daemon has just made it. */
        set_error(broker, tried > 0 ? "it refuses the stream: " : "", reply.description);
}

static void on_published(struct broker *broker, const char *job, struct reply reply)
{
    uint64_t sequence = (uint64_t)json_integer_value(json_object_get(reply.json, "seq"));
    struct problem refusal;
    if (reply.temporary) {
        set_error(broker, "it takes no jobs: ", reply.json ? reply.description : "no stream");
        return;
    }
    if (reply.code) {
        problem_set(&refusal, "the broker refuses a job: %s", reply.description);
        warn(broker, &refusal);
    }
    broker->events->published(broker->owner, job, sequence, reply.code ? refusal.text : NULL);
}

static void on_reply(struct broker *broker, int kind, const char *id,
                     const struct nats_message *nats)
{
    struct reply reply = {.json = json_loadb(nats->data, nats->size, 0, NULL),
                          .description = "it has no JetStream; start it as 'nats-server -js'"};
    reply.code = !reply.json || json_object_get(reply.json, "error") ? JS_UNAVAILABLE : 0;
    json_unpack(reply.json, "{s:{s?I, s:s}}", "error", "err_code", &reply.code, "description",
                &reply.description);
    reply.temporary = reply.code == JS_UNAVAILABLE || reply.code == JS_STREAM_OFFLINE ||
                      reply.code == JS_CONSUMER_OFFLINE;
    if (kind == STREAM)
        on_stream_reply(broker, strtoul(id, NULL, 10), reply);
    else if (kind == PUBACK && broker->events->published)
        on_published(broker, id, reply);
    else if (kind == CONSUMER && !reply.temporary && table_find(&broker->consumers, id))
        on_consumer_reply(broker, (struct consumer *)table_find(&broker->consumers, id), reply);
    json_decref(reply.json);
}

/* A stream or a consumer that stays silent may have been on a node that is gone, or this node may
 * be cut off from the others. The spool is the only truth, so the stream can be deleted. */
static void check_jetstream(struct broker *broker)
{
    unsigned silence = ++broker->silence;
    if (silence % CHECK_HEARTBEATS == 0)
        call(broker, "STREAM.INFO", "", STREAM, "0");
    for (struct table_node *entry = NULL; (entry = table_next(&broker->consumers, entry));) {
        struct consumer *consumer = (struct consumer *)entry;
        if (++consumer->idle > IDLE_HEARTBEATS)
            continue;
        if (++consumer->silence % CHECK_HEARTBEATS == 0 || !consumer->exists)
            check_consumer(broker, consumer);
        silence = MAX(silence, consumer->silence);
    }
    if (silence >= RESET_HEARTBEATS && broker->events->published)
        call(broker, "STREAM.DELETE", "", SINK, "");
    if (silence >= RESET_HEARTBEATS)
        on_failed(broker, "JetStream does not answer");
}

/* Receiving */

/* The first release logs the subject of a message that it cannot read, and so is told. */
static void refuse_machine(struct broker *broker, const struct cluster_message *message)
{
    struct problem warning;
    problem_set(&warning, "the machine %s gets no jobs until it runs the spool's release of spoold",
                message->presence->name);
    warn(broker, &warning);
    buffer_add_text(&broker->body, "?");
    send_body(broker, inbox(message->sender, SINK, "upgrade_this_machine").text, "");
}

static void on_message(struct broker *broker, const struct nats_message *nats)
{
    struct cluster_message message;
    union cluster_message_body body;
    bool leased = strncmp(nats->reply, ACK_PREFIX, strlen(ACK_PREFIX)) == 0 &&
                  strlen(nats->reply) < NATS_SUBJECT_SIZE;
    if (!cluster_message_get(&message, &body, nats->data, nats->size) ||
        leased != (message.type == CLUSTER_REQUEST)) {
        if (leased)
            broker_ack(broker, nats->reply, ACK_DONE);
        if (!broker->saw_malformed)
            log_warning("ignoring malformed messages from the broker, the first on %s",
                        nats->subject);
        broker->saw_malformed = true;
    } else if (message.revision != CLUSTER_REVISION) {
        refuse_machine(broker, &message);
    } else {
        message.ack_subject = nats->reply;
        broker->events->received(broker->owner, &message);
    }
}

static void on_received(void *owner, const struct nats_message *nats)
{
    struct broker *broker = owner;
    const char *token = strrchr(nats->subject, '.');
    int kind = strncmp(nats->subject, INBOX_PREFIX, strlen(INBOX_PREFIX)) == 0 ? token[1] : 0;
    if (kind == STREAM || kind == CONSUMER || kind == PUBACK)
        on_reply(broker, kind, token + 2, nats);
    else if (kind == BOUNCE && broker->events->bounced)
        broker->events->bounced(broker->owner, token + 2);
    else if (strstr(nats->status, "MaxRequestBatch")) /* Its code, 409, has many other causes. */
        broker->max_batch = MIN(MAX(limit_in(nats->status), 1), MAX_PENDING);
    else if (kind != SINK && nats->size > 0)
        on_message(broker, nats);
}

/* Connecting */

static void on_connected(void *owner, size_t max_payload)
{
    struct broker *broker = owner;
    struct problem problem;
    if (max_payload < CLUSTER_MIN_PAYLOAD) {
        problem_set(&problem, "its max_payload is %zu bytes, and must be at least %zu", max_payload,
                    CLUSTER_MIN_PAYLOAD);
        on_failed(broker, problem.text);
        return;
    }
    broker->connected = true;
    broker->saw_malformed = false;
    broker->max_payload = MIN(max_payload, CLUSTER_MAX_SIZE);
    broker->max_batch = broker->max_ack_pending = MAX_PENDING;
    broker->silence = 0;
    call(broker, "STREAM.INFO", "", STREAM, "0");
}

static void connect_to(struct broker *broker, size_t node)
{
    broker->options.node = node % broker->options.access.url_count;
    broker->connection = connection_open(broker->heartbeat.loop, &broker->options);
}

static void on_heartbeat(uv_timer_t *heartbeat)
{
    struct broker *broker = heartbeat->data;
    broker->heartbeats++;
    /* After half a minute the attempts slow down. */
    if (!broker->connection && (++broker->silence < 60 || broker->heartbeats % 4 == 0))
        connect_to(broker, broker->options.node + 1);
    else if (broker->connected)
        check_jetstream(broker);
    broker->events->heartbeat(broker->owner);
}

struct broker *broker_open(uv_loop_t *loop, const struct broker_events *events, void *owner)
{
    struct broker *broker = memory_zeroed(sizeof *broker);
    *broker = (struct broker){.events = events, .owner = owner, .max_payload = CLUSTER_MIN_PAYLOAD};
    broker->options = (struct connection_options){
        .connected = on_connected, .failed = on_failed, .received = on_received, .owner = broker};
    arc4random_buf(&broker->address, sizeof broker->address);
    broker->address |= 1; /* No sender is 0. */
    snprintf(broker->options.subjects[0], NATS_SUBJECT_SIZE, INBOX_PREFIX "%016" PRIx64 ".*",
             broker->address);
    stpcpy(broker->options.subjects[1], events->published ? PRESENCE_SUBJECT : "");
    uv_timer_init(loop, &broker->heartbeat);
    broker->heartbeat.data = broker;
    uv_timer_start(&broker->heartbeat, on_heartbeat, BROKER_HEARTBEAT, BROKER_HEARTBEAT);
    return broker;
}

void broker_configure(struct broker *broker, const struct access *access)
{
    if (memcmp(&broker->options.access, access, sizeof *access) == 0)
        return;
    problem_set(&broker->error, "connecting");
    if (broker->connected)
        broker->events->changed(broker->owner);
    disconnect(broker);
    broker->options.access = *access;
    memset(broker->logged, 0, sizeof broker->logged);
    connect_to(broker, 0);
}

struct broker_state broker_state(const struct broker *broker)
{
    const struct access *access = &broker->options.access;
    struct broker_state state = {broker->heartbeat.loop, broker->address,
                                 .max_payload = broker->max_payload};
    state.url = access->urls[broker->options.node].text;
    state.error = broker->error.text[0] ? broker->error.text : NULL;
    state.warning = broker->heartbeats < broker->warn_until ? broker->warning.text : NULL;
    state.lease = (unsigned)(access->lease / BROKER_HEARTBEAT) * (state.error ? OUTAGE_LEASES : 1);
    return state;
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

void broker_close(struct broker *broker)
{
    disconnect(broker);
    buffer_free(&broker->body);
    uv_close((uv_handle_t *)&broker->heartbeat, on_closed);
}
