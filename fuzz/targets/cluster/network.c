#include "network.h"

#include "harness/promise.h"

void network_add(struct list *packets, uint64_t to, const void *data, size_t size)
{
    struct packet *packet = memory_zeroed(sizeof *packet);
    packet->to = to;
    buffer_add(&packet->bytes, data, size);
    list_append(packets, &packet->link);
}

void network_remove(struct packet *packet)
{
    list_remove(&packet->link);
    buffer_free(&packet->bytes);
    free(packet);
}

void broker_send(struct broker *broker, uint64_t address, struct cluster_message message)
{
    SCOPED_BUFFER(bytes);
    message.sender = broker->address;
    cluster_message_put(&bytes, &message);
    PROMISE(bytes.size <= NETWORK_ROOM, "a message is larger than the broker carries");
    network_add(broker->packets, address, bytes.data, bytes.size);
}

void broker_publish(struct broker *broker, struct cluster_message message)
{
    broker_send(broker, 0, message);
}

uint64_t broker_address(const struct broker *broker)
{
    return broker->address;
}

const char *broker_trouble(const struct broker *broker)
{
    (void)broker;
    return NULL;
}

size_t broker_room(const struct broker *broker)
{
    (void)broker;
    return NETWORK_ROOM;
}
