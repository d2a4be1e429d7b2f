#include "cluster/nats_thread.h"

#include "base/list.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#define MAX_WAITING ((size_t)32 << 20) /* Bytes in each direction. */
#define CHECK_INTERVAL 100             /* ms between looks at an idle connection */
#define FIRST_PAUSE 100                /* ms between attempts; it doubles */
#define LONGEST_PAUSE 2000
#define FAREWELL 1000 /* ms that a close waits for the thread */

enum item_kind { ITEM_NATS_MESSAGE, ITEM_QUEUE, ITEM_CONNECTED, ITEM_FAILED, ITEM_FINISHED };

/* A queue's name is in the NATS message's `reply`, and a failure's reason in its `subject`. */
struct item {
    struct list link;
    enum item_kind kind;
    struct nats_message nats_message;
    size_t max_payload;
    char bytes[];
};

struct tray {
    struct list items;
    size_t bytes;
};

struct nats_thread {
    /* These never change. */
    struct listener listener;
    struct access access;
    struct nats_thread_terms terms;

    /* The loop's. */
    uv_async_t bell;
    uv_timer_t farewell;
    const struct nats_thread_events *events; /* NULL once closed. */
    void *owner;

    /* Under the lock. */
    uv_mutex_t lock;
    uv_cond_t work;
    struct tray outgoing, incoming;
    bool closing;
    bool deserted;     /* The bell is gone. */
    size_t references; /* Each handle, the thread, and each subscription. */
};

static struct item *item_new(enum item_kind kind, const struct nats_message *nats_message)
{
    size_t names = strlen(nats_message->subject) + 1 + strlen(nats_message->reply) + 1;
    struct item *item = memory_resize(NULL, 1, sizeof *item + names + nats_message->size);
    char *reply = stpcpy(item->bytes, nats_message->subject) + 1;
    char *data = stpcpy(reply, nats_message->reply) + 1;
    if (nats_message->size > 0)
        memcpy(data, nats_message->data, nats_message->size);
    item->kind = kind;
    item->nats_message =
        (struct nats_message){item->bytes, reply, data, nats_message->size, nats_message->bounced};
    return item;
}

static void free_items(struct list *items)
{
    list_each (link, items)
        free(CONTAINER_OF(link, struct item, link));
    list_init(items);
}

/* News of the connection is never dropped. */
static void tray_add(struct tray *tray, struct item *item)
{
    if (item->kind < ITEM_CONNECTED && tray->bytes > MAX_WAITING) {
        free(item);
        return;
    }
    list_append(&tray->items, &item->link);
    tray->bytes +=
        sizeof *item + (size_t)(item->nats_message.data - item->bytes) + item->nats_message.size;
}

static void tray_empty_into(struct tray *tray, struct list *items)
{
    list_init(items);
    list_splice_front(items, &tray->items);
    tray->bytes = 0;
}

static void hold(struct nats_thread *nats_thread)
{
    uv_mutex_lock(&nats_thread->lock);
    nats_thread->references++;
    uv_mutex_unlock(&nats_thread->lock);
}

static void release(struct nats_thread *nats_thread)
{
    uv_mutex_lock(&nats_thread->lock);
    bool last = --nats_thread->references == 0;
    uv_mutex_unlock(&nats_thread->lock);
    if (!last)
        return;
    free_items(&nats_thread->outgoing.items);
    free_items(&nats_thread->incoming.items);
    uv_cond_destroy(&nats_thread->work);
    uv_mutex_destroy(&nats_thread->lock);
    free(nats_thread);
}

/* Off the loop. */

static void tell_loop(struct nats_thread *nats_thread, struct item *item)
{
    uv_mutex_lock(&nats_thread->lock);
    tray_add(&nats_thread->incoming, item);
    if (!nats_thread->deserted)
        uv_async_send(&nats_thread->bell);
    uv_mutex_unlock(&nats_thread->lock);
}

static struct item *news(enum item_kind kind, const char *reason)
{
    return item_new(kind, &(struct nats_message){.subject = reason, .reply = ""});
}

static void on_heard(struct listener *listener, const struct nats_message *nats_message)
{
    struct nats_thread *nats_thread = CONTAINER_OF(listener, struct nats_thread, listener);
    if (nats_message->size <= nats_thread->terms.max_size)
        tell_loop(nats_thread, item_new(ITEM_NATS_MESSAGE, nats_message));
}

static void on_ended(struct listener *listener)
{
    release(CONTAINER_OF(listener, struct nats_thread, listener));
}

/* Waits at most `timeout` ms for items. Returns whether more may follow them. */
static bool await_items(struct nats_thread *nats_thread, struct list *items, uint64_t timeout)
{
    uv_mutex_lock(&nats_thread->lock);
    if (!nats_thread->closing && list_empty(&nats_thread->outgoing.items))
        uv_cond_timedwait(&nats_thread->work, &nats_thread->lock, timeout * 1000000);
    tray_empty_into(&nats_thread->outgoing, items);
    bool open = !nats_thread->closing;
    uv_mutex_unlock(&nats_thread->lock);
    return open;
}

static bool begin(struct nats_thread *nats_thread, struct connection *connection,
                  struct problem *problem)
{
    const struct nats_thread_terms *terms = &nats_thread->terms;
    size_t max_payload = connection_max_payload(connection);
    if (max_payload < terms->least_payload)
        return problem_set(problem, "its max_payload is %zu bytes, and must be at least %zu",
                           max_payload, terms->least_payload);
    for (size_t i = 0; i < COUNT_OF(terms->subjects) && terms->subjects[i][0]; i++) {
        hold(nats_thread);
        if (!connection_listen(connection, terms->subjects[i], &nats_thread->listener, problem))
            return false;
    }
    struct item *item = news(ITEM_CONNECTED, "");
    item->max_payload = max_payload;
    tell_loop(nats_thread, item);
    return true;
}

static bool carry(struct nats_thread *nats_thread, struct connection *connection,
                  struct list *items, struct problem *problem)
{
    bool sound = connection_sound(connection, problem);
    list_each (link, items) {
        const struct item *item = CONTAINER_OF(link, struct item, link);
        if (sound && item->kind == ITEM_QUEUE)
            sound = connection_make_queue(connection, item->nats_message.reply,
                                          item->nats_message.subject, nats_thread->terms.queue_age,
                                          problem);
        else if (sound)
            sound = connection_send(connection, &item->nats_message, problem);
    }
    free_items(items);
    return sound;
}

/* One connection's life. Returns whether it ended in a failure, and not by a close. */
static bool serve(struct nats_thread *nats_thread, struct problem *problem)
{
    struct connection *connection = connection_open(&nats_thread->access, problem);
    if (!connection)
        return true;
    bool sound = begin(nats_thread, connection, problem), open = true;
    while (sound && open) {
        struct list items;
        open = await_items(nats_thread, &items, CHECK_INTERVAL);
        sound = carry(nats_thread, connection, &items, problem);
    }
    connection_close(connection);
    return open;
}

/* Returns whether to go on. */
static bool pause_for(struct nats_thread *nats_thread, uint64_t pause)
{
    struct list items;
    bool open = await_items(nats_thread, &items, pause);
    free_items(&items);
    return open;
}

static void *run(void *argument)
{
    struct nats_thread *nats_thread = argument;
    struct problem problem;
    uint64_t pause = FIRST_PAUSE;
    for (uint64_t began = uv_hrtime(); serve(nats_thread, &problem); began = uv_hrtime()) {
        tell_loop(nats_thread, news(ITEM_FAILED, problem.text));
        if ((uv_hrtime() - began) / 1000000 > LONGEST_PAUSE)
            pause = FIRST_PAUSE;
        if (!pause_for(nats_thread, pause))
            break;
        pause = 2 * pause < LONGEST_PAUSE ? 2 * pause : LONGEST_PAUSE;
    }
    tell_loop(nats_thread, news(ITEM_FINISHED, ""));
    release(nats_thread);
    return NULL;
}

/* On the loop. */

static void on_closed(uv_handle_t *handle)
{
    release(handle->data);
}

static void desert(uv_timer_t *farewell)
{
    struct nats_thread *nats_thread = farewell->data;
    uv_mutex_lock(&nats_thread->lock);
    nats_thread->deserted = true;
    uv_mutex_unlock(&nats_thread->lock);
    uv_close((uv_handle_t *)&nats_thread->bell, on_closed);
    uv_close((uv_handle_t *)farewell, on_closed);
}

static void hand_over(struct nats_thread *nats_thread, const struct item *item)
{
    if (item->kind == ITEM_FINISHED)
        desert(&nats_thread->farewell);
    else if (!nats_thread->events)
        return;
    else if (item->kind == ITEM_CONNECTED)
        nats_thread->events->connected(nats_thread->owner, item->max_payload);
    else if (item->kind == ITEM_FAILED)
        nats_thread->events->failed(nats_thread->owner, item->nats_message.subject);
    else
        nats_thread->events->arrived(nats_thread->owner, &item->nats_message);
}

static void on_bell(uv_async_t *bell)
{
    struct nats_thread *nats_thread = bell->data;
    struct list items;
    uv_mutex_lock(&nats_thread->lock);
    tray_empty_into(&nats_thread->incoming, &items);
    uv_mutex_unlock(&nats_thread->lock);
    list_each (link, &items)
        hand_over(nats_thread, CONTAINER_OF(link, struct item, link));
    free_items(&items);
}

static void tell_thread(struct nats_thread *nats_thread, struct item *item)
{
    uv_mutex_lock(&nats_thread->lock);
    tray_add(&nats_thread->outgoing, item);
    uv_mutex_unlock(&nats_thread->lock);
    uv_cond_signal(&nats_thread->work);
}

void nats_thread_send(struct nats_thread *nats_thread, const struct nats_message *nats_message)
{
    tell_thread(nats_thread, item_new(ITEM_NATS_MESSAGE, nats_message));
}

void nats_thread_make_queue(struct nats_thread *nats_thread, const char *name, const char *subject)
{
    tell_thread(nats_thread,
                item_new(ITEM_QUEUE, &(struct nats_message){.subject = subject, .reply = name}));
}

/* The threads of libnats inherit the mask, so no signal interrupts their calls. */
static int start_thread(struct nats_thread *nats_thread)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, nats_thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_detach(thread);
    return error;
}

struct nats_thread *nats_thread_open(uv_loop_t *loop, const struct access *access,
                                     const struct nats_thread_terms *terms,
                                     const struct nats_thread_events *events, void *owner,
                                     struct problem *problem)
{
    struct nats_thread *nats_thread = memory_zeroed(sizeof *nats_thread);
    *nats_thread = (struct nats_thread){.listener = {on_heard, on_ended},
                                        .access = *access,
                                        .terms = *terms,
                                        .events = events,
                                        .owner = owner,
                                        .references = 3};
    list_init(&nats_thread->outgoing.items);
    list_init(&nats_thread->incoming.items);
    uv_timer_init(loop, &nats_thread->farewell);
    nats_thread->farewell.data = nats_thread->bell.data = nats_thread;
    /* These fail only for want of memory, and are treated as bookkeeping is. */
    bool made = uv_mutex_init(&nats_thread->lock) == 0 && uv_cond_init(&nats_thread->work) == 0 &&
                uv_async_init(loop, &nats_thread->bell, on_bell) == 0;
    int error = start_thread(memory_checked(made ? nats_thread : NULL));
    if (!error)
        return nats_thread;
    problem_set(problem,
                "cannot start a thread: %s; raise the limit on processes (ulimit -u, TasksMax=) or "
                "on memory",
                strerror(error));
    desert(&nats_thread->farewell);
    release(nats_thread);
    return NULL;
}

void nats_thread_close(struct nats_thread *nats_thread)
{
    if (!nats_thread)
        return;
    nats_thread->events = NULL;
    uv_mutex_lock(&nats_thread->lock);
    nats_thread->closing = true;
    uv_mutex_unlock(&nats_thread->lock);
    uv_cond_signal(&nats_thread->work);
    uv_timer_start(&nats_thread->farewell, desert, FAREWELL, 0);
}
