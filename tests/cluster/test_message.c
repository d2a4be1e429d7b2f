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
    memset(message.job, 'f', sizeof message.job - 1);
    cluster_message_put(&bytes, message);
    union cluster_message_body body;
    for (size_t size = 0; size <= bytes.size; size++)
        assert_int_equal(cluster_message_get(&message, &body, bytes.data, size),
                         size == bytes.size);
    return bytes.size;
}

TEST(the_largest_messages_fit_the_smallest_broker)
{
    static const char input[CLUSTER_MIN_PAYLOAD];
    struct presence presence = {.offer_count = CLUSTER_MAX_OFFERS};
    fill(presence.name, sizeof presence.name);
    for (size_t i = 0; i < CLUSTER_MAX_OFFERS; i++)
        fill_offer(&presence.offers[i]);
    assert_true(check_whole((struct cluster_message){
                    .type = CLUSTER_PRESENCE, .presence = &presence}) <= CLUSTER_MIN_PAYLOAD);

    struct request request = {.needs = limits_default()};
    fill_offer(&request.wanted);
    fill(request.options, sizeof request.options);
    fill(request.name, sizeof request.name);
    assert_true(check_whole((struct cluster_message){.type = CLUSTER_REQUEST,
                                                     .request = &request}) <= CLUSTER_MIN_PAYLOAD);

    struct chunk chunk = {UINT32_MAX, 7, CLUSTER_MIN_PAYLOAD - CLUSTER_HEADER_SIZE, input};
    assert_true(check_whole((struct cluster_message){.type = CLUSTER_CHUNK, .chunk = chunk}) <=
                CLUSTER_MIN_PAYLOAD);
}

TEST(a_chunk_outside_its_whole_is_refused)
{
    SCOPED_BUFFER(bytes);
    struct cluster_message message = {
        .type = CLUSTER_RESULT, .sender = 1, .chunk = {10, 6, 5, "hello"}};
    cluster_message_put(&bytes, message);
    union cluster_message_body body;
    assert_false(cluster_message_get(&message, &body, bytes.data, bytes.size));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_largest_messages_fit_the_smallest_broker),
        cmocka_unit_test(a_chunk_outside_its_whole_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
