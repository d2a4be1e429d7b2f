/* Moves an input or a result that is too large for its message, in either direction.
 *
 * The receiver sends FETCH for a window of bytes, and the sender answers with as many CHUNKs as
 * that takes. The window is what the link has lately carried in half a second, so heartbeats never
 * wait long behind data, and a slow link is not taken for a dead one. */
#ifndef CLUSTER_TRANSFER_H
#define CLUSTER_TRANSFER_H

#include "cluster/broker.h"
#include "host/payload.h"

/* One end of a job's transfers. The owner sets the fields before `file`, and zeroes the rest. */
struct transfer {
    struct broker *broker;
    uint64_t peer;
    char job[CLUSTER_ID_SIZE];
    uint64_t nanoseconds; /* That the solver took. It tells the results of two runs apart. */
    /* A download has filled in its payload, or any transfer has failed with a negative errno. It
     * may stop the transfer and free it. */
    void (*done)(struct transfer *transfer, struct payload *payload, int error);

    int file;                      /* The download, in memory; while `total` is not 0. */
    uint64_t total, offset, until; /* Its size, how much is here, and how much was asked for. */
    uint64_t window, asked_at;
    unsigned stalled; /* Heartbeats. */
    struct file_read *read;
};

/* Any message about the job, to the peer. */
void transfer_send(const struct transfer *transfer, struct cluster_message message);

/* `first` is the chunk of a REQUEST or a RESULT. If it is whole, `done` is called at once. */
void transfer_download(struct transfer *transfer, const struct chunk *first);

/* Takes a CHUNK of the download, or answers a FETCH from `upload`, which may be NULL. */
void transfer_receive(struct transfer *transfer, const struct cluster_message *message,
                      const struct payload *upload);
void transfer_heartbeat(struct transfer *transfer);

/* `done` is not called afterwards. The transfer can be used again. */
void transfer_stop(struct transfer *transfer);

#endif
