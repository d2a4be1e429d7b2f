#include "cluster/courier.h"

#include "base/list.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#define MAX_WAITING ((size_t)32 << 20) /* Bytes in each direction. */
#define CHECK_INTERVAL 100             /* ms between looks at an idle connection */
#define FIRST_PAUSE 100                /* ms between attempts; it doubles */
#define LONGEST_PAUSE 2000
#define FAREWELL 1000 /* ms that a close waits for the thread */

enum item_kind { ITEM_PARCEL, ITEM_QUEUE, ITEM_CONNECTED, ITEM_FAILED, ITEM_FINISHED };

/* A queue's name is in the parcel's `reply`, and a failure's reason in its `subject`. */
struct item {
    struct list link;
    enum item_kind kind;
    struct parcel parcel;
    size_t max_payload;
    char bytes[];
};

struct tray {
    struct list items;
    size_t bytes;
};

struct courier {
    /* These never change. */
    struct listener listener;
    struct access access;
    struct courier_terms terms;

    /* The loop's. */
    uv_async_t bell;
    uv_timer_t farewell;
    const struct courier_events *events; /* NULL once closed. */
    void *owner;

    /* Under the lock. */
    uv_mutex_t lock;
    uv_cond_t work;
    struct tray outgoing, incoming;
    bool closing;
    bool deserted;     /* The bell is gone. */
    size_t references; /* Each handle, the thread, and each subscription. */
};

static struct item *item_new(enum item_kind kind, const struct parcel *parcel)
{
    size_t names = strlen(parcel->subject) + 1 + strlen(parcel->reply) + 1;
    struct item *item = memory_resize(NULL, 1, sizeof *item + names + parcel->size);
    char *reply = stpcpy(item->bytes, parcel->subject) + 1;
    char *data = stpcpy(reply, parcel->reply) + 1;
    if (parcel->size > 0)
        memcpy(data, parcel->data, parcel->size);
    item->kind = kind;
    item->parcel = (struct parcel){item->bytes, reply, data, parcel->size, parcel->bounced};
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
    tray->bytes += sizeof *item + (size_t)(item->parcel.data - item->bytes) + item->parcel.size;
}

static void tray_empty_into(struct tray *tray, struct list *items)
{
    list_init(items);
    list_splice_front(items, &tray->items);
    tray->bytes = 0;
}

static void hold(struct courier *courier)
{
    uv_mutex_lock(&courier->lock);
    courier->references++;
    uv_mutex_unlock(&courier->lock);
}

static void release(struct courier *courier)
{
    uv_mutex_lock(&courier->lock);
    bool last = --courier->references == 0;
    uv_mutex_unlock(&courier->lock);
    if (!last)
        return;
    free_items(&courier->outgoing.items);
    free_items(&courier->incoming.items);
    uv_cond_destroy(&courier->work);
    uv_mutex_destroy(&courier->lock);
    free(courier);
}

/* Off the loop. */

static void tell_loop(struct courier *courier, struct item *item)
{
    uv_mutex_lock(&courier->lock);
    tray_add(&courier->incoming, item);
    if (!courier->deserted)
        uv_async_send(&courier->bell);
    uv_mutex_unlock(&courier->lock);
}

static struct item *news(enum item_kind kind, const char *reason)
{
    return item_new(kind, &(struct parcel){.subject = reason, .reply = ""});
}

static void on_heard(struct listener *listener, const struct parcel *parcel)
{
    struct courier *courier = CONTAINER_OF(listener, struct courier, listener);
    if (parcel->size <= courier->terms.max_size)
        tell_loop(courier, item_new(ITEM_PARCEL, parcel));
}

static void on_ended(struct listener *listener)
{
    release(CONTAINER_OF(listener, struct courier, listener));
}

/* Waits at most `patience` ms for items. Returns whether more may follow them. */
static bool await_items(struct courier *courier, struct list *items, uint64_t patience)
{
    uv_mutex_lock(&courier->lock);
    if (!courier->closing && list_empty(&courier->outgoing.items))
        uv_cond_timedwait(&courier->work, &courier->lock, patience * 1000000);
    tray_empty_into(&courier->outgoing, items);
    bool open = !courier->closing;
    uv_mutex_unlock(&courier->lock);
    return open;
}

static bool begin(struct courier *courier, struct connection *connection, struct problem *problem)
{
    const struct courier_terms *terms = &courier->terms;
    size_t max_payload = connection_max_payload(connection);
    if (max_payload < terms->least_payload)
        return problem_set(problem, "its max_payload is %zu bytes, and must be at least %zu",
                           max_payload, terms->least_payload);
    for (size_t i = 0; i < COUNT_OF(terms->subjects) && terms->subjects[i][0]; i++) {
        hold(courier);
        if (!connection_listen(connection, terms->subjects[i], &courier->listener, problem))
            return false;
    }
    struct item *item = news(ITEM_CONNECTED, "");
    item->max_payload = max_payload;
    tell_loop(courier, item);
    return true;
}

static bool carry(struct courier *courier, struct connection *connection, struct list *items,
                  struct problem *problem)
{
    bool sound = connection_sound(connection, problem);
    list_each (link, items) {
        const struct item *item = CONTAINER_OF(link, struct item, link);
        if (sound && item->kind == ITEM_QUEUE)
            sound = connection_make_queue(connection, item->parcel.reply, item->parcel.subject,
                                          courier->terms.queue_age, problem);
        else if (sound)
            sound = connection_send(connection, &item->parcel, problem);
    }
    free_items(items);
    return sound;
}

/* One connection's life. Returns whether it ended in a failure, and not by a close. */
static bool serve(struct courier *courier, struct problem *problem)
{
    struct connection *connection = connection_open(&courier->access, problem);
    if (!connection)
        return true;
    bool sound = begin(courier, connection, problem), open = true;
    while (sound && open) {
        struct list items;
        open = await_items(courier, &items, CHECK_INTERVAL);
        sound = carry(courier, connection, &items, problem);
    }
    connection_close(connection);
    return open;
}

/* Returns whether to go on. */
static bool pause_for(struct courier *courier, uint64_t pause)
{
    struct list items;
    bool open = await_items(courier, &items, pause);
    free_items(&items);
    return open;
}

static void *run(void *argument)
{
    struct courier *courier = argument;
    struct problem problem;
    uint64_t pause = FIRST_PAUSE;
    for (uint64_t began = uv_hrtime(); serve(courier, &problem); began = uv_hrtime()) {
        tell_loop(courier, news(ITEM_FAILED, problem.text));
        if ((uv_hrtime() - began) / 1000000 > LONGEST_PAUSE)
            pause = FIRST_PAUSE;
        if (!pause_for(courier, pause))
            break;
        pause = 2 * pause < LONGEST_PAUSE ? 2 * pause : LONGEST_PAUSE;
    }
    tell_loop(courier, news(ITEM_FINISHED, ""));
    release(courier);
    return NULL;
}

/* On the loop. */

static void on_closed(uv_handle_t *handle)
{
    release(handle->data);
}

static void desert(uv_timer_t *farewell)
{
    struct courier *courier = farewell->data;
    uv_mutex_lock(&courier->lock);
    courier->deserted = true;
    uv_mutex_unlock(&courier->lock);
    uv_close((uv_handle_t *)&courier->bell, on_closed);
    uv_close((uv_handle_t *)farewell, on_closed);
}

static void hand_over(struct courier *courier, const struct item *item)
{
    if (item->kind == ITEM_FINISHED)
        desert(&courier->farewell);
    else if (!courier->events)
        return;
    else if (item->kind == ITEM_CONNECTED)
        courier->events->connected(courier->owner, item->max_payload);
    else if (item->kind == ITEM_FAILED)
        courier->events->failed(courier->owner, item->parcel.subject);
    else
        courier->events->arrived(courier->owner, &item->parcel);
}

static void on_bell(uv_async_t *bell)
{
    struct courier *courier = bell->data;
    struct list items;
    uv_mutex_lock(&courier->lock);
    tray_empty_into(&courier->incoming, &items);
    uv_mutex_unlock(&courier->lock);
    list_each (link, &items)
        hand_over(courier, CONTAINER_OF(link, struct item, link));
    free_items(&items);
}

static void tell_thread(struct courier *courier, struct item *item)
{
    uv_mutex_lock(&courier->lock);
    tray_add(&courier->outgoing, item);
    uv_mutex_unlock(&courier->lock);
    uv_cond_signal(&courier->work);
}

void courier_send(struct courier *courier, const struct parcel *parcel)
{
    tell_thread(courier, item_new(ITEM_PARCEL, parcel));
}

void courier_make_queue(struct courier *courier, const char *name, const char *subject)
{
    tell_thread(courier, item_new(ITEM_QUEUE, &(struct parcel){.subject = subject, .reply = name}));
}

/* The threads of libnats inherit the mask, so no signal interrupts their calls. */
static int start_thread(struct courier *courier)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, courier);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error ? error : pthread_detach(thread);
}

struct courier *courier_open(uv_loop_t *loop, const struct access *access,
                             const struct courier_terms *terms, const struct courier_events *events,
                             void *owner)
{
    struct courier *courier = memory_zeroed(sizeof *courier);
    *courier = (struct courier){.listener = {on_heard, on_ended},
                                .access = *access,
                                .terms = *terms,
                                .events = events,
                                .owner = owner,
                                .references = 3};
    list_init(&courier->outgoing.items);
    list_init(&courier->incoming.items);
    uv_timer_init(loop, &courier->farewell);
    courier->farewell.data = courier->bell.data = courier;
    /* These fail only for want of memory, and are treated as bookkeeping is. */
    bool started = uv_mutex_init(&courier->lock) == 0 && uv_cond_init(&courier->work) == 0 &&
                   uv_async_init(loop, &courier->bell, on_bell) == 0 && start_thread(courier) == 0;
    return memory_checked(started ? courier : NULL);
}

void courier_close(struct courier *courier)
{
    courier->events = NULL;
    uv_mutex_lock(&courier->lock);
    courier->closing = true;
    uv_mutex_unlock(&courier->lock);
    uv_cond_signal(&courier->work);
    uv_timer_start(&courier->farewell, desert, FAREWELL, 0);
}
