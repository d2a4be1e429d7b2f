#include "nats.h"

#include "base/list.h"
#include "cluster/connection.h"
#include "harness/promise.h"

#include <string.h>

#define MAX_CONSUMERS 8
#define QUEUE "spoold1.queue."

struct connection {
    struct list link;
    struct connection_options options;
    bool connected;
};

/* On the network, in the stream, or waiting as a pull. */
struct packet {
    struct list link;
    bool upstream;
    char subject[2 * NATS_SUBJECT_SIZE], reply[NATS_SUBJECT_SIZE], status[64];
    char inbox[2 * NATS_SUBJECT_SIZE]; /* Downstream, the subject that it is routed by. */
    struct buffer body;
    size_t number;   /* A stored message's sequence, or how many a pull still wants. */
    unsigned hidden; /* Ticks until a stored message is delivered again. */
};

static struct list connections = {&connections, &connections}, network = {&network, &network};
static struct list stream = {&stream, &stream}, pulls = {&pulls, &pulls};
static struct {
    struct nats_limits limits;
    bool has_stream;
    size_t generation, sequence, consumer_count;
    char consumers[MAX_CONSUMERS][2 * NATS_SUBJECT_SIZE];
} server;

#define PACKET_AT(link) CONTAINER_OF(link, struct packet, link)

static struct packet *add(struct list *list, const char *subject, const char *reply,
                          const char *data, size_t size)
{
    struct packet *packet = memory_zeroed(sizeof *packet);
    snprintf(packet->subject, sizeof packet->subject, "%s", subject);
    snprintf(packet->inbox, sizeof packet->inbox, "%s", subject);
    snprintf(packet->reply, sizeof packet->reply, "%s", reply);
    buffer_add(&packet->body, data, size);
    list_append(list, &packet->link);
    return packet;
}

static void discard(struct packet *packet)
{
    list_remove(&packet->link);
    buffer_free(&packet->body);
    free(packet);
}

static void discard_all(struct list *list)
{
    list_each (link, list)
        discard(PACKET_AT(link));
}

/* What follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool hears(const struct connection *connection, const char *subject)
{
    const char *inbox = connection->options.subjects[0];
    return connection->connected && (strncmp(subject, inbox, strlen(inbox) - 1) == 0 ||
                                     strcmp(subject, connection->options.subjects[1]) == 0);
}

static bool is_heard(const char *subject)
{
    list_each (link, &connections)
        if (hears(CONTAINER_OF(link, struct connection, link), subject))
            return true;
    return false;
}

__attribute__((format(printf, 2, 3))) static struct packet *answer(const struct packet *request,
                                                                   const char *format, ...)
{
    struct packet *packet = add(&network, request->reply, "", NULL, 0);
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&packet->body, format, arguments);
    va_end(arguments);
    return packet;
}

static void refuse(const struct packet *request, int code, size_t limit)
{
    answer(request, "{\"error\":{\"err_code\":%d,\"description\":\"beyond %zu\"}}", code, limit);
}

static size_t number_of(struct packet *packet, const char *key)
{
    const char *found = strstr(buffer_text(&packet->body), key);
    return found ? strtoul(found + strlen(key), NULL, 10) : 0;
}

static bool has_consumer(const char *name)
{
    for (size_t i = 0; i < server.consumer_count; i++)
        if (strcmp(server.consumers[i], name) == 0)
            return true;
    return false;
}

static void serve_pulls(void)
{
    size_t pending = 0;
    list_each (link, &stream)
        pending += PACKET_AT(link)->hidden > 0;
    list_each (link, &stream) {
        struct packet *stored = PACKET_AT(link);
        list_each (other, &pulls) {
            struct packet *pull = CONTAINER_OF(other, struct packet, link);
            if (stored->hidden || pending >= server.limits.max_ack_pending ||
                !is_heard(pull->reply) || strcmp(pull->subject, after(stored->subject, QUEUE)) != 0)
                continue;
            struct packet *delivery =
                add(&network, stored->subject, "", stored->body.data, stored->body.size);
            snprintf(delivery->reply, sizeof delivery->reply, "$JS.ACK.%zu", stored->number);
            memcpy(delivery->inbox, pull->reply, sizeof pull->reply);
            stored->hidden = server.limits.ack_wait;
            pending++;
            if (--pull->number == 0)
                discard(pull);
        }
    }
}

/* As a real server does, it takes an ack however late that comes. */
static void acknowledge(size_t sequence, const char *ack)
{
    list_each (link, &stream) {
        struct packet *stored = PACKET_AT(link);
        if (stored->number != sequence)
            continue;
        if (after(ack, "+ACK"))
            discard(stored);
        else if (stored->hidden > 0)
            stored->hidden = after(ack, "+WPI") ? server.limits.ack_wait : !!after(ack, "-NAK {");
    }
}

static void call_consumer(struct packet *request, const char *verb)
{
    const char *name = strrchr(verb, '.') + 1;
    if (after(verb, "MSG.NEXT")) {
        size_t batch = number_of(request, "\"batch\":");
        if (batch > server.limits.max_batch)
            snprintf(answer(request, "%s", "")->status, sizeof request->status,
                     "Exceeded MaxRequestBatch of %zu", server.limits.max_batch);
        else if (batch > 0 && has_consumer(name))
            add(&pulls, name, request->reply, NULL, 0)->number = batch;
    } else if (number_of(request, "\"max_ack_pending\":") > server.limits.max_ack_pending) {
        refuse(request, 10121, server.limits.max_ack_pending);
    } else if (!has_consumer(name) &&
               (after(verb, "INFO") || server.consumer_count == MAX_CONSUMERS)) {
        refuse(request, 10014, 0);
    } else {
        if (!has_consumer(name))
            snprintf(server.consumers[server.consumer_count++], sizeof *server.consumers, "%s",
                     name);
        answer(request, "{}");
    }
}

static void call(struct packet *request, const char *verb)
{
    if (after(verb, "STREAM.CREATE") && number_of(request, "\"num_replicas\":") != 1) {
        refuse(request, 10074, 1);
        return;
    }
    server.has_stream |= after(verb, "STREAM.CREATE") != NULL;
    if (!server.has_stream && !after(verb, "CONSUMER.MSG.NEXT"))
        refuse(request, 10059, 0);
    else if (after(verb, "CONSUMER."))
        call_consumer(request, after(verb, "CONSUMER."));
    else if (after(verb, "STREAM.MSG.DELETE"))
        acknowledge(number_of(request, "\"seq\":"), "+ACK");
    else if (after(verb, "STREAM.DELETE"))
        nats_forget();
    else
        answer(request, "{\"created\":\"%zu\"}", server.generation);
}

static void take(struct packet *packet)
{
    const char *subject = packet->subject, *data = buffer_text(&packet->body);
    if (after(subject, "$JS.API.")) {
        call(packet, after(subject, "$JS.API."));
    } else if (after(subject, "$JS.ACK.")) {
        acknowledge(strtoul(after(subject, "$JS.ACK."), NULL, 10), data);
    } else if (after(subject, QUEUE) && server.has_stream) {
        add(&stream, subject, "", data, packet->body.size)->number = ++server.sequence;
        answer(packet, "{\"seq\":%zu}", server.sequence);
    } else if (is_heard(subject)) {
        add(&network, subject, packet->reply, data, packet->body.size);
    } else if (packet->reply[0]) {
        answer(packet, "%s", "");
    }
    serve_pulls();
}

static void deliver(struct packet *packet)
{
    SCOPED_EXACT(body, buffer_text(&packet->body), packet->body.size);
    struct nats_message message = {packet->subject, packet->reply, packet->status, body.data,
                                   packet->body.size};
    list_each (link, &connections) {
        struct connection *connection = CONTAINER_OF(link, struct connection, link);
        if (hears(connection, packet->inbox))
            connection->options.received(connection->options.owner, &message);
    }
}

bool nats_carry(enum fate fate, struct choices *choices)
{
    if (list_empty(&network))
        return false;
    struct packet *packet = list_first(&network, struct packet, link);
    if (fate == FATE_FORGE && packet->body.size > 0)
        packet->body.data[choose_below(choices, packet->body.size)] =
            (char)choose_below(choices, 256);
    if (fate != FATE_LOSE && fate != FATE_DELAY)
        (packet->upstream ? take : deliver)(packet);
    if (fate == FATE_REPEAT || fate == FATE_DELAY)
        list_move_to_end(&network, &packet->link);
    else
        discard(packet);
    return true;
}

void nats_tick(void)
{
    discard_all(&pulls);
    list_each (link, &stream)
        PACKET_AT(link)->hidden -= PACKET_AT(link)->hidden > 0;
    list_each (link, &connections) {
        struct connection *connection = CONTAINER_OF(link, struct connection, link);
        if (!connection->connected) {
            connection->connected = true;
            connection->options.connected(connection->options.owner, server.limits.max_payload);
        }
    }
}

void nats_disconnect(size_t n)
{
    list_each (link, &connections) {
        struct connection *connection = CONTAINER_OF(link, struct connection, link);
        if (n-- == 0)
            connection->options.failed(connection->options.owner, "the connection was lost");
    }
}

void nats_forget(void)
{
    discard_all(&stream);
    discard_all(&pulls);
    server.has_stream = false;
    server.sequence = server.consumer_count = 0;
    server.generation++;
}

void nats_lose_all(void)
{
    discard_all(&network);
}

void nats_start(struct nats_limits limits)
{
    PROMISE(list_empty(&connections), "a connection was never closed");
    server.limits = limits;
    server.generation = 0;
}

bool nats_is_at_rest(void)
{
    list_each (link, &stream)
        if (has_consumer(after(PACKET_AT(link)->subject, QUEUE)))
            return false;
    return true;
}

struct connection *connection_open(uv_loop_t *loop, const struct connection_options *options)
{
    (void)loop;
    struct connection *connection = memory_zeroed(sizeof *connection);
    connection->options = *options;
    list_append(&connections, &connection->link);
    return connection;
}

void connection_send(struct connection *connection, const struct nats_message *message)
{
    PROMISE(connection->connected, "a message was sent before the connection was made");
    PROMISE(message->size <= server.limits.max_payload, "a message is too large for the broker");
    PROMISE(!strpbrk(message->subject, " \r\n*>") && !strpbrk(message->reply, " \r\n*>"),
            "a subject would break the NATS protocol");
    add(&network, message->subject, message->reply, message->data, message->size)->upstream = true;
}

void connection_close(struct connection *connection)
{
    list_remove(&connection->link);
    free(connection);
}
