#include "cluster/letter.h"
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

/* Returns its size. No shorter part of it may be a letter. */
static size_t check_whole(struct letter letter)
{
    SCOPED_BUFFER(bytes);
    letter.sender = 1;
    letter_put(&bytes, &letter);
    union letter_body body;
    for (size_t size = 0; size <= bytes.size; size++)
        assert_int_equal(letter_get(&letter, &body, bytes.data, size), size == bytes.size);
    return bytes.size;
}

TEST(the_largest_letters_fit_the_smallest_broker)
{
    static const char input[LETTER_LEAST_ROOM];
    struct presence presence = {.offer_count = LETTER_MAX_OFFERS};
    fill(presence.name, sizeof presence.name);
    for (size_t i = 0; i < LETTER_MAX_OFFERS; i++)
        fill_offer(&presence.offers[i]);
    assert_true(check_whole((struct letter){.type = LETTER_PRESENCE, .presence = &presence}) <=
                LETTER_LEAST_ROOM);

    struct ticket ticket = {.needs = limits_default()};
    fill_offer(&ticket.wanted);
    fill(ticket.options, sizeof ticket.options);
    size_t size = letter_ticket_room(&ticket, LETTER_LEAST_ROOM);
    assert_in_range(size, 1, sizeof input);
    assert_true(check_whole((struct letter){.type = LETTER_TICKET,
                                            .piece = {size, 0, input, size},
                                            .ticket = &ticket}) <= LETTER_LEAST_ROOM);

    struct piece piece = letter_cut(UINT32_MAX, 7, LETTER_LEAST_ROOM);
    piece.data = input;
    assert_int_equal(check_whole((struct letter){.type = LETTER_RESULT, .piece = piece}),
                     LETTER_LEAST_ROOM);
}

TEST(a_piece_outside_its_whole_is_refused)
{
    SCOPED_BUFFER(bytes);
    struct letter letter = {.type = LETTER_RESULT, .sender = 1, .piece = {10, 6, "hello", 5}};
    letter_put(&bytes, &letter);
    union letter_body body;
    assert_false(letter_get(&letter, &body, bytes.data, bytes.size));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_largest_letters_fit_the_smallest_broker),
        cmocka_unit_test(a_piece_outside_its_whole_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
