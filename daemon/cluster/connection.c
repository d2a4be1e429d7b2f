#include "cluster/connection.h"

#include "base/memory.h"

#include <nats/nats.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define TIMEOUT 5000       /* ms for a connect, a write or a request */
#define PING_INTERVAL 2000 /* ms. The third without an answer ends the connection. */
#define ACK_WAIT 2000 /* ms. A machine accepts or returns a job request as soon as it arrives. */
#define MAX_PENDING 65536 /* Pulls, and unacknowledged messages, of all machines together. */
#define NANOSECONDS(ms) ((int64_t)(ms)*1000000)

/* Makes the call unless an earlier one has failed. */
#define THEN(status, call) ((status) = (status) == NATS_OK ? (call) : (status))

struct connection {
    natsConnection *nats;
    jsCtx *jetstream;
    natsSubscription **subscriptions;
    size_t subscription_count;
};

bool connection_supported(struct problem *problem)
{
    (void)problem;
    return true;
}

/* libnats words an error as "(FILE:LINE): TEXT". */
static bool succeeded(natsStatus status, struct problem *problem)
{
    if (status == NATS_OK)
        return true;
    natsStatus last;
    const char *text = nats_GetLastError(&last);
    const char *detail = text && last == status ? strstr(text, "): ") : NULL;
    return problem_set(problem, "%s", detail ? detail + 3 : natsStatus_GetText(status));
}

/* Without a handler libnats prints errors itself. connection_sound() finds them. */
static void on_error(natsConnection *nats, natsSubscription *subscription, natsStatus status,
                     void *closure)
{
    (void)nats, (void)subscription, (void)status, (void)closure;
}

static natsStatus set_manner(natsOptions *options, const struct url *url)
{
    natsStatus status = natsOptions_SetURL(options, url_show(url).text);
    THEN(status, natsOptions_SetName(options, "spoold"));
    THEN(status, natsOptions_SetAllowReconnect(options, false));
    THEN(status, natsOptions_SetIgnoreDiscoveredServers(options, true));
    THEN(status, natsOptions_SetTimeout(options, TIMEOUT));
    THEN(status, natsOptions_SetWriteDeadline(options, TIMEOUT));
    THEN(status, natsOptions_SetPingInterval(options, PING_INTERVAL));
    THEN(status, natsOptions_SetMaxPingsOut(options, 2));
    return THEN(status, natsOptions_SetErrorHandler(options, on_error, NULL));
}

static void leave_at_once(int status, void *unused)
{
    (void)unused;
    _exit(status);
}

/* The daemon exits without waiting for a thread that is stuck in a handshake, and OpenSSL's exit
 * handler would free what that thread uses. A handler that is added later runs first. */
static void forestall_openssl(void)
{
    on_exit(leave_at_once, NULL);
}

static natsStatus set_tls(natsOptions *options, const struct access *access)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    natsStatus status = natsOptions_SetSecure(options, true);
    /* Whether libnats checks the name unasked depends on how it was built. */
    THEN(status, natsOptions_SetExpectedHostname(options, access->url.host));
    pthread_once(&once, forestall_openssl); /* That call has started OpenSSL. */
    if (access->ca_file[0])
        THEN(status, natsOptions_LoadCATrustedCertificates(options, access->ca_file));
    if (access->certificate_file[0])
        THEN(status, natsOptions_LoadCertificatesChain(options, access->certificate_file,
                                                       access->key_file));
    return status;
}

static bool set_secret(natsOptions *options, const struct access *access, struct problem *problem)
{
    if (access->credentials_file[0])
        return succeeded(
            natsOptions_SetUserCredentialsFromFiles(options, access->credentials_file, NULL),
            problem);
    struct token token;
    bool set = access_read_token(access, &token, problem) &&
               succeeded(natsOptions_SetToken(options, token.text), problem);
    explicit_bzero(&token, sizeof token);
    return set;
}

static bool connect_to(struct connection *connection, const struct access *access,
                       struct problem *problem)
{
    natsOptions *options = NULL;
    natsStatus status = natsOptions_Create(&options);
    THEN(status, set_manner(options, &access->url));
    if (access->url.tls)
        THEN(status, set_tls(options, access));
    bool connected = succeeded(status, problem) && set_secret(options, access, problem) &&
                     succeeded(natsConnection_Connect(&connection->nats, options), problem);
    natsOptions_Destroy(options);
    return connected;
}

static bool find_jetstream(struct connection *connection, struct problem *problem)
{
    jsAccountInfo *account = NULL;
    jsErrCode code = 0;
    natsStatus status = natsConnection_JetStream(&connection->jetstream, connection->nats, NULL);
    THEN(status, js_GetAccountInfo(&account, connection->jetstream, NULL, &code));
    jsAccountInfo_Destroy(account);
    if (status == NATS_NO_RESPONDERS || code == JSNotEnabledErr)
        return problem_set(problem, "it has no JetStream; start it as 'nats-server -js'");
    return succeeded(status, problem) || problem_prefix(problem, "JetStream");
}

struct connection *connection_open(const struct access *access, struct problem *problem)
{
    struct connection *connection = memory_zeroed(sizeof *connection);
    if (connect_to(connection, access, problem) && find_jetstream(connection, problem))
        return connection;
    connection_close(connection);
    return NULL;
}

size_t connection_max_payload(struct connection *connection)
{
    int64_t size = natsConnection_GetMaxPayload(connection->nats);
    return size > 0 ? (size_t)size : 0;
}

static void on_message(natsConnection *nats, natsSubscription *subscription, natsMsg *message,
                       void *closure)
{
    (void)nats, (void)subscription;
    struct listener *listener = closure;
    const char *reply = natsMsg_GetReply(message);
    listener->heard(listener, &(struct nats_message){
                                  .subject = natsMsg_GetSubject(message),
                                  .reply = reply ? reply : "",
                                  .data = natsMsg_GetData(message),
                                  .size = (size_t)natsMsg_GetDataLength(message),
                                  .bounced = natsMsg_IsNoResponders(message),
                              });
    natsMsg_Destroy(message);
}

static void on_complete(void *closure)
{
    struct listener *listener = closure;
    listener->ended(listener);
}

bool connection_listen(struct connection *connection, const char *subject,
                       struct listener *listener, struct problem *problem)
{
    natsSubscription *subscription;
    if (!succeeded(natsConnection_Subscribe(&subscription, connection->nats, subject, on_message,
                                            listener),
                   problem)) {
        listener->ended(listener);
        return false;
    }
    connection->subscriptions = memory_resize(connection->subscriptions,
                                              connection->subscription_count + 1, sizeof(void *));
    connection->subscriptions[connection->subscription_count++] = subscription;
    /* This fails only if the connection has just closed. Nothing then tells when the last call is
     * over, so `ended` never comes and the listener is kept. */
    natsSubscription_SetOnCompleteCB(subscription, on_complete, listener);
    return true;
}

bool connection_send(struct connection *connection, const struct nats_message *nats_message,
                     struct problem *problem)
{
    natsConnection *nats = connection->nats;
    int size = (int)nats_message->size;
    return succeeded(
        nats_message->reply[0]
            ? natsConnection_PublishRequest(nats, nats_message->subject, nats_message->reply,
                                            nats_message->data, size)
            : natsConnection_Publish(nats, nats_message->subject, nats_message->data, size),
        problem);
}

bool connection_make_queue(struct connection *connection, const char *name, const char *subject,
                           int64_t max_age, struct problem *problem)
{
    jsStreamConfig stream;
    jsStreamConfig_Init(&stream);
    stream.Name = name;
    stream.Subjects = &subject;
    stream.SubjectsLen = 1;
    stream.Retention = js_WorkQueuePolicy;
    stream.Storage = js_MemoryStorage;
    stream.MaxAge = NANOSECONDS(max_age);

    jsConsumerConfig consumer;
    jsConsumerConfig_Init(&consumer);
    consumer.Durable = name;
    consumer.AckPolicy = js_AckExplicit;
    consumer.AckWait = NANOSECONDS(ACK_WAIT);
    consumer.MaxAckPending = consumer.MaxWaiting = MAX_PENDING;

    natsStatus status = js_AddStream(NULL, connection->jetstream, &stream, NULL, NULL);
    THEN(status, js_AddConsumer(NULL, connection->jetstream, name, &consumer, NULL, NULL));
    return succeeded(status, problem) || problem_prefix(problem, "cannot make the queue %s", name);
}

bool connection_sound(struct connection *connection, struct problem *problem)
{
    const char *text = NULL;
    natsStatus status = natsConnection_GetLastError(connection->nats, &text);
    if (status == NATS_NOT_PERMITTED)
        return problem_set(problem, "%s", text);
    return !natsConnection_IsClosed(connection->nats) ||
           problem_set(problem, "the connection was lost");
}

void connection_close(struct connection *connection)
{
    natsConnection_Close(connection->nats);
    for (size_t i = 0; i < connection->subscription_count; i++)
        natsSubscription_Destroy(connection->subscriptions[i]);
    jsCtx_Destroy(connection->jetstream);
    natsConnection_Destroy(connection->nats);
    nats_ReleaseThreadMemory();
    free(connection->subscriptions);
    free(connection);
}
