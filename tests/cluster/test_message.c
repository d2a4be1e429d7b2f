#include "cluster/message.h"
#include "support/unit.h"

static void fill(char *text, size_t room)
{
    memset(text, 'x', room - 1);
    text[room - 1] = '\0';
}

static void fill_offer(struct offer *offer)
{
    fill(offer->solver, sizeof offer->solver);
    fill(offer->version, sizeof offer->version);
    offer->limits = limits_default();
}

/* Returns its size. No shorter part of it may be a message. */
static size_t check_whole(struct cluster_message message)
{
    SCOPED_BUFFER(bytes);
    message.sender = 1;
    cluster_message_put(&bytes, &message);
    union cluster_message_body body;
    for (size_t size = 0; size <= bytes.size; size++)
        assert_int_equal(cluster_message_get(&message, &body, bytes.data, size),
                         size == bytes.size);
    return bytes.size;
}

TEST(the_largest_messages_limits_the_smallest_broker)
{
    static const char input[CLUSTER_LEAST_ROOM];
    struct presence presence = {.offer_count = CLUSTER_MAX_OFFERS};
    fill(presence.name, sizeof presence.name);
    for (size_t i = 0; i < CLUSTER_MAX_OFFERS; i++)
        fill_offer(&presence.offers[i]);
    assert_true(check_whole((struct cluster_message){.type = CLUSTER_PRESENCE,
                                                     .presence = &presence}) <= CLUSTER_LEAST_ROOM);

    struct request request = {.needs = limits_default()};
    fill_offer(&request.wanted);
    fill(request.options, sizeof request.options);
    size_t size = cluster_message_request_room(&request, CLUSTER_LEAST_ROOM);
    assert_in_range(size, 1, sizeof input);
    assert_true(check_whole((struct cluster_message){.type = CLUSTER_REQUEST,
                                                     .piece = {size, 0, input, size},
                                                     .request = &request}) <= CLUSTER_LEAST_ROOM);

    struct piece piece = cluster_message_cut(UINT32_MAX, 7, CLUSTER_LEAST_ROOM);
    piece.data = input;
    assert_int_equal(check_whole((struct cluster_message){.type = CLUSTER_RESULT, .piece = piece}),
                     CLUSTER_LEAST_ROOM);
}

TEST(a_piece_outside_its_whole_is_refused)
{
    SCOPED_BUFFER(bytes);
    struct cluster_message message = {
        .type = CLUSTER_RESULT, .sender = 1, .piece = {10, 6, "hello", 5}};
    cluster_message_put(&bytes, &message);
    union cluster_message_body body;
    assert_false(cluster_message_get(&message, &body, bytes.data, bytes.size));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_largest_messages_limits_the_smallest_broker),
        cmocka_unit_test(a_piece_outside_its_whole_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
