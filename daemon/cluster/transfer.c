#include "cluster/transfer.h"

#include "base/io.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#define MIN_WINDOW ((uint64_t)16 << 10)
#define MAX_WINDOW ((uint64_t)2 << 20)
#define SEALS (F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL)
#define WINDOW_TIME 500 /* ms */

/* A window on its way from the disk. It may outlive its transfer. */
struct file_read {
    uv_work_t work;
    struct transfer *transfer; /* Or NULL. */
    int fd;
    struct chunk window;
    ssize_t count;
    char data[];
};

void transfer_stop(struct transfer *transfer)
{
    if (transfer->read)
        transfer->read->transfer = NULL;
    if (transfer->total > 0)
        io_close(&transfer->file);
    transfer->read = NULL;
    transfer->total = 0;
}

void transfer_send(const struct transfer *transfer, struct cluster_message message)
{
    memcpy(message.job, transfer->job, sizeof message.job);
    message.nanoseconds = transfer->nanoseconds;
    broker_send(transfer->broker, transfer->peer, message);
}

static void send_window(const struct transfer *transfer, struct chunk chunk)
{
    size_t most = broker_state(transfer->broker).max_payload - CLUSTER_HEADER_SIZE;
    for (uint64_t end = chunk.offset + chunk.size; chunk.offset < end; chunk.offset += chunk.size) {
        chunk.size = MIN(most, end - chunk.offset);
        transfer_send(transfer, (struct cluster_message){CLUSTER_CHUNK, .chunk = chunk});
        chunk.data += chunk.size;
    }
}

static void read_window(uv_work_t *work)
{
    struct file_read *read = CONTAINER_OF(work, struct file_read, work);
    read->count = io_read_at(read->fd, read->data, read->window.size, (off_t)read->window.offset);
    io_close(&read->fd);
}

static void on_read(uv_work_t *work, int status)
{
    (void)status;
    struct file_read *read = CONTAINER_OF(work, struct file_read, work);
    struct transfer *transfer = read->transfer;
    if (transfer) {
        transfer->read = NULL;
        if (read->count == (ssize_t)read->window.size)
            send_window(transfer, read->window);
        else
            transfer->done(transfer, NULL, read->count < 0 ? (int)read->count : -ENODATA);
    }
    free(read);
}

static void answer_fetch(struct transfer *transfer, const struct payload *upload, uint64_t offset,
                         uint64_t size)
{
    struct chunk window = {upload->size, offset, MIN(size, upload->size - offset), NULL};
    int fd = upload->fd < 0 ? -1 : fcntl(upload->fd, F_DUPFD_CLOEXEC, 0);
    if (upload->fd < 0) {
        window.data = upload->data + window.offset;
        send_window(transfer, window);
    } else if (fd < 0) {
        transfer->done(transfer, NULL, -errno);
    } else {
        struct file_read *read = memory_resize(NULL, 1, sizeof *read + window.size);
        window.data = read->data;
        *read = (struct file_read){.transfer = transfer, .fd = fd, .window = window};
        transfer->read = read;
        uv_queue_work(broker_state(transfer->broker).loop, &read->work, read_window, on_read);
    }
}

static void fetch(struct transfer *transfer, uint64_t window)
{
    transfer->window = MIN(MAX(window, MIN_WINDOW), MAX_WINDOW);
    transfer->until = MIN(transfer->offset + transfer->window, transfer->total);
    transfer->asked_at = uv_now(broker_state(transfer->broker).loop);
    struct cluster_message message = {CLUSTER_FETCH, .window = transfer->window};
    message.chunk = (struct chunk){.total = transfer->total, .offset = transfer->offset};
    transfer_send(transfer, message);
}

void transfer_download(struct transfer *transfer, const struct chunk *first)
{
    if (first->size == first->total && first->size <= PAYLOAD_SMALL) {
        char *data = memcpy(memory_resize(NULL, 1, first->size + 1), first->data, first->size);
        transfer->done(transfer, &(struct payload){first->size, data, first->size, .fd = -1}, 0);
    } else if ((transfer->file = memfd_create("spoold", MFD_CLOEXEC | MFD_ALLOW_SEALING)) < 0) {
        transfer->done(transfer, NULL, -errno);
    } else {
        transfer->total = first->total;
        transfer->offset = transfer->stalled = 0;
        fetch(transfer, MIN_WINDOW);
    }
}

static void take_chunk(struct transfer *transfer, const struct chunk *chunk)
{
    int error = io_write(transfer->file, chunk->data, chunk->size);
    transfer->offset += chunk->size;
    transfer->stalled = 0;
    if (error || transfer->offset == transfer->total) {
        /* A worker must not be able to change what a second try would read. */
        if (!error && fcntl(transfer->file, F_ADD_SEALS, SEALS) != 0)
            error = -errno;
        struct payload payload;
        error = error ? error : payload_load(&payload, transfer->file, transfer->total);
        transfer_stop(transfer);
        transfer->done(transfer, error ? NULL : &payload, error);
    } else if (transfer->offset >= transfer->until) {
        uint64_t took = uv_now(broker_state(transfer->broker).loop) - transfer->asked_at;
        fetch(transfer, transfer->window * WINDOW_TIME / MAX(took, WINDOW_TIME / 4));
    }
}

void transfer_receive(struct transfer *transfer, const struct cluster_message *message,
                      const struct payload *upload)
{
    const struct chunk *chunk = &message->chunk;
    if (message->type == CLUSTER_FETCH && upload && !transfer->read && chunk->offset < upload->size)
        answer_fetch(transfer, upload, chunk->offset, MIN(message->window, MAX_WINDOW));
    else if (message->type == CLUSTER_CHUNK && chunk->size > 0 && chunk->total == transfer->total &&
             chunk->offset == transfer->offset)
        take_chunk(transfer, chunk);
}

/* After 2 s, and then seldom, since the link may only be slow. */
void transfer_heartbeat(struct transfer *transfer)
{
    if (transfer->total > 0 && (++transfer->stalled == 4 || transfer->stalled % 16 == 0))
        fetch(transfer, MIN_WINDOW);
}
