#include "cluster/connection.h"

#include "base/memory.h"

#include <nats/nats.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

#define MAX_QUEUED ((size_t)64 << 20) /* Bytes in each direction. */
enum { CONNECT_TIMEOUT = 5000, PING_INTERVAL = 2000, CHECK_INTERVAL = 100, LINGER = 1000 }; /* ms */

/* Makes the call unless an earlier one has failed. */
#define THEN(status, call) ((status) = (status) == NATS_OK ? (call) : (status))

struct connection {
    struct connection_options options;
    atomic_size_t references; /* Each handle, the thread, and each subscription. */
    struct problem problem;   /* The thread's, until it has finished. */
    uv_async_t wakeup;
    uv_timer_t linger;
    bool announced; /* To the owner, as connected. */

    pthread_mutex_t lock; /* For all below. Only the loop sets `closing` and `detached`. */
    uv_cond_t work;
    struct buffer outgoing, incoming; /* Messages, as push() lays them out. */
    size_t max_payload;               /* 0 until it is connected. */
    bool closing, detached, finished;
};

bool connection_supported(struct problem *problem)
{
    (void)problem;
    return true;
}

static void push(struct buffer *queue, const struct nats_message *message)
{
    if (queue->size > MAX_QUEUED)
        return;
    buffer_add(queue, message->subject, strlen(message->subject) + 1);
    buffer_add(queue, message->reply, strlen(message->reply) + 1);
    buffer_add(queue, message->status, strlen(message->status) + 1);
    buffer_add(queue, &message->size, sizeof message->size);
    buffer_add(queue, message->data, message->size);
}

/* Steps from a zeroed message to the first, or from one to the next. */
static bool next(const struct buffer *queue, struct nats_message *message)
{
    message->subject = message->data ? message->data + message->size : queue->data;
    if (queue->size == 0 || message->subject == queue->data + queue->size)
        return false;
    message->reply = strchr(message->subject, '\0') + 1;
    message->status = strchr(message->reply, '\0') + 1;
    memcpy(&message->size, strchr(message->status, '\0') + 1, sizeof message->size);
    message->data = strchr(message->status, '\0') + 1 + sizeof message->size;
    return true;
}

static void release(void *closure)
{
    struct connection *connection = closure;
    if (--connection->references > 0)
        return;
    buffer_free(&connection->outgoing);
    buffer_free(&connection->incoming);
    uv_cond_destroy(&connection->work);
    free(connection);
}

static void unlock_and_wake_loop(struct connection *connection)
{
    if (!connection->detached)
        uv_async_send(&connection->wakeup);
    pthread_mutex_unlock(&connection->lock);
}

/* Off the loop */

/* libnats words an error as "(FILE:LINE): TEXT". */
static bool succeeded(natsStatus status, struct problem *problem)
{
    natsStatus last = NATS_OK;
    const char *text = status == NATS_OK ? NULL : nats_GetLastError(&last);
    const char *detail = text && last == status ? strstr(text, "): ") : NULL;
    return status == NATS_OK ||
           problem_set(problem, "%s", detail ? detail + 3 : natsStatus_GetText(status));
}

/* Without a handler libnats prints errors itself. is_open() finds them. */
static void on_error(natsConnection *nats, natsSubscription *sub, natsStatus status, void *closure)
{
    (void)nats, (void)sub, (void)status, (void)closure;
}

static natsStatus set_tls(natsOptions *options, const struct connection *connection)
{
    const struct access *access = &connection->options.access;
    natsStatus status = natsOptions_SetSecure(options, true);
    THEN(status,
         natsOptions_SetExpectedHostname(options, access->urls[connection->options.node].host));
    if (access->ca_file[0])
        THEN(status, natsOptions_LoadCATrustedCertificates(options, access->ca_file));
    if (access->key_file[0])
        THEN(status, natsOptions_LoadCertificatesChain(options, access->certificate_file,
                                                       access->key_file));
    return status;
}

static bool set_options(natsOptions *options, struct connection *connection)
{
    const struct access *access = &connection->options.access;
    const struct url *url = &access->urls[connection->options.node];
    /* A ping's answer waits behind the data, so a slow link gets as long as a machine does. */
    int timeout = (int)MIN(MAX(access->lease, 10000), 60000);
    char token[ACCESS_TOKEN_SIZE];
    natsStatus status = natsOptions_SetURL(options, url->text);
    THEN(status, natsOptions_SetName(options, "spoold"));
    THEN(status, natsOptions_SetAllowReconnect(options, false));
    THEN(status, natsOptions_SetIgnoreDiscoveredServers(options, true));
    THEN(status, natsOptions_SetTimeout(options, CONNECT_TIMEOUT));
    THEN(status, natsOptions_SetWriteDeadline(options, timeout));
    THEN(status, natsOptions_SetPingInterval(options, PING_INTERVAL));
    THEN(status, natsOptions_SetMaxPingsOut(options, timeout / PING_INTERVAL));
    THEN(status, natsOptions_SetErrorHandler(options, on_error, NULL));
    THEN(status, url->tls ? set_tls(options, connection) : NATS_OK);
    const char *credentials = access->credentials_file;
    bool read = credentials[0] || access_read_token(access, token, &connection->problem);
    if (credentials[0])
        THEN(status, natsOptions_SetUserCredentialsFromFiles(options, credentials, NULL));
    else if (read)
        THEN(status, natsOptions_SetToken(options, token));
    explicit_bzero(token, sizeof token);
    return read && succeeded(status, &connection->problem);
}

static void on_interrupt(int signal)
{
    (void)signal;
}

/* The TLS handshake of libnats has no deadline, so a signal to this thread breaks it off. */
static bool connect_in_time(natsConnection **nats, natsOptions *options, struct problem *problem)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG};
    event._sigev_un._tid = gettid();
    timer_t timer;
    sigaction(SIGURG, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        return problem_set(problem, "cannot make a timer");
    uint64_t deadline = uv_hrtime() + CONNECT_TIMEOUT * UINT64_C(1000000);
    timer_settime(timer, 0, &(struct itimerspec){{1, 0}, {CONNECT_TIMEOUT / 1000, 0}}, NULL);
    bool connected = succeeded(natsConnection_Connect(nats, options), problem);
    timer_delete(timer);
    return connected || (uv_hrtime() >= deadline && problem_set(problem, "connecting timed out"));
}

static void on_message(natsConnection *nats, natsSubscription *sub, natsMsg *message, void *closure)
{
    (void)nats, (void)sub;
    struct connection *connection = closure;
    const char *reply = natsMsg_GetReply(message), *status = "";
    size_t size = (size_t)natsMsg_GetDataLength(message);
    if (size == 0 && natsMsgHeader_Get(message, "Description", &status) != NATS_OK)
        status = "";
    pthread_mutex_lock(&connection->lock);
    push(&connection->incoming,
         &(struct nats_message){natsMsg_GetSubject(message), reply ? reply : "", status,
                                natsMsg_GetData(message), size});
    unlock_and_wake_loop(connection);
    natsMsg_Destroy(message);
}

static bool is_open(natsConnection *nats, natsStatus status, struct problem *problem)
{
    const char *text = NULL;
    natsStatus last = natsConnection_GetLastError(nats, &text);
    if (last == NATS_NOT_PERMITTED || last == NATS_ERR) /* The server has said why. */
        return problem_set(problem, "%s", text);
    return natsConnection_IsClosed(nats) ? problem_set(problem, "the connection was lost")
                                         : succeeded(status, problem);
}

static void serve(struct connection *connection, natsConnection *nats)
{
    natsSubscription *subs[COUNT_OF(connection->options.subjects)] = {0};
    natsStatus status = NATS_OK;
    for (size_t i = 0; i < COUNT_OF(subs) && connection->options.subjects[i][0]; i++) {
        const char *subject = connection->options.subjects[i];
        THEN(status, natsConnection_Subscribe(&subs[i], nats, subject, on_message, connection));
        /* If the next call fails, nothing tells when the last message is over, so this is kept. */
        connection->references += status == NATS_OK;
        THEN(status, natsSubscription_SetOnCompleteCB(subs[i], release, connection));
    }
    /* After this round trip an account's own max_payload is known, and so is any refusal. */
    THEN(status, natsConnection_FlushTimeout(nats, CONNECT_TIMEOUT));
    size_t max_payload = (size_t)MAX(natsConnection_GetMaxPayload(nats), 1);
    for (bool closing = false; !closing && is_open(nats, status, &connection->problem);) {
        SCOPED_BUFFER(queue);
        pthread_mutex_lock(&connection->lock);
        if (connection->max_payload == 0 && !connection->detached)
            uv_async_send(&connection->wakeup);
        connection->max_payload = max_payload;
        if (!connection->closing && connection->outgoing.size == 0)
            uv_cond_timedwait(&connection->work, &connection->lock, CHECK_INTERVAL * 1000000UL);
        queue = connection->outgoing;
        connection->outgoing = (struct buffer){0};
        closing = connection->closing;
        pthread_mutex_unlock(&connection->lock);
        for (struct nats_message m = {0}; status == NATS_OK && next(&queue, &m);)
            status = m.reply[0] ? natsConnection_PublishRequest(nats, m.subject, m.reply, m.data,
                                                                (int)m.size)
                                : natsConnection_Publish(nats, m.subject, m.data, (int)m.size);
    }
    natsConnection_Close(nats);
    for (size_t i = 0; i < COUNT_OF(subs); i++)
        natsSubscription_Destroy(subs[i]);
}

static void *run(void *argument)
{
    struct connection *connection = argument;
    natsOptions *options = NULL;
    natsConnection *nats = NULL;
    if (succeeded(natsOptions_Create(&options), &connection->problem) &&
        set_options(options, connection) && connect_in_time(&nats, options, &connection->problem))
        serve(connection, nats);
    natsConnection_Destroy(nats);
    natsOptions_Destroy(options);
    nats_ReleaseThreadMemory();
    pthread_mutex_lock(&connection->lock);
    connection->finished = true;
    unlock_and_wake_loop(connection);
    release(connection);
    return NULL;
}

/* On the loop */

static void on_closed(uv_handle_t *handle)
{
    release(handle->data);
}

static void detach(uv_timer_t *linger)
{
    struct connection *connection = linger->data;
    pthread_mutex_lock(&connection->lock);
    connection->detached = true;
    pthread_mutex_unlock(&connection->lock);
    uv_close((uv_handle_t *)&connection->wakeup, on_closed);
    uv_close((uv_handle_t *)linger, on_closed);
}

static void on_wakeup(uv_async_t *wakeup)
{
    struct connection *connection = wakeup->data;
    const struct connection_options *options = &connection->options;
    SCOPED_BUFFER(queue);
    pthread_mutex_lock(&connection->lock);
    size_t max_payload = connection->max_payload;
    bool finished = connection->finished;
    queue = connection->incoming;
    connection->incoming = (struct buffer){0};
    pthread_mutex_unlock(&connection->lock);

    if (!connection->closing && max_payload > 0 && !connection->announced) {
        connection->announced = true;
        options->connected(options->owner, max_payload);
    }
    for (struct nats_message message = {0}; !connection->closing && next(&queue, &message);)
        options->received(options->owner, &message);
    if (finished && !connection->closing)
        options->failed(options->owner, connection->problem.text);
    else if (finished && !connection->detached)
        detach(&connection->linger);
}

void connection_send(struct connection *connection, const struct nats_message *message)
{
    pthread_mutex_lock(&connection->lock);
    push(&connection->outgoing, message);
    pthread_mutex_unlock(&connection->lock);
    uv_cond_signal(&connection->work);
}

struct connection *connection_open(uv_loop_t *loop, const struct connection_options *options)
{
    struct connection *connection = memory_zeroed(sizeof *connection);
    *connection = (struct connection){*options, .references = 3, .lock = PTHREAD_MUTEX_INITIALIZER};
    uv_timer_init(loop, &connection->linger);
    connection->linger.data = connection->wakeup.data = connection;
    /* These fail only for want of memory, and are treated as bookkeeping is. */
    bool made = uv_cond_init(&connection->work) == 0 &&
                uv_async_init(loop, &connection->wakeup, on_wakeup) == 0;

    /* The threads of libnats inherit the mask, so the loop's signals interrupt none of them. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGURG);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, memory_checked(made ? connection : NULL));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error) {
        pthread_detach(thread);
        return connection;
    }
    problem_set(&connection->problem, "cannot start a thread: %s; raise TasksMax= or ulimit -u",
                strerror(error));
    connection->references--;
    connection->finished = true;
    uv_async_send(&connection->wakeup);
    return connection;
}

void connection_close(struct connection *connection)
{
    pthread_mutex_lock(&connection->lock);
    connection->closing = true;
    bool sending = connection->announced && !connection->finished;
    pthread_mutex_unlock(&connection->lock);
    uv_cond_signal(&connection->work);
    uv_timer_start(&connection->linger, detach, sending ? LINGER : 0, 0);
}
