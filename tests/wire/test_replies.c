/* What a worker sends: honest bytes in any pieces, and bytes that lie. */
#include "support/unit.h"
#include "wire/replies.h"

#include "base/memory.h"

#define MAX_RESULT ((size_t)5 << 20)

/* Feeds the stream in pieces until it gives its first reply, or breaks, or ends. */
static enum replies_status receive(const struct buffer *stream, size_t piece, struct reply *reply)
{
    struct replies replies = {.max_result = MAX_RESULT};
    enum replies_status status = REPLIES_NEED_MORE;
    for (size_t at = 0, size; at < stream->size && status == REPLIES_NEED_MORE; at += size) {
        char *room = replies_room(&replies, &size);
        size = size < piece ? size : piece;
        size = size < stream->size - at ? size : stream->size - at;
        memcpy(room, stream->data + at, size);
        replies_fill(&replies, size);
        status = replies_next(&replies, reply);
    }
    replies_free(&replies);
    return status;
}

/* Empties `body`. */
static enum replies_status pass(enum message_type type, struct buffer *body, struct reply *reply)
{
    SCOPED_BUFFER(stream);
    message_put(&stream, type, 7, body->data, body->size);
    body->size = 0;
    return receive(&stream, 1, reply);
}

TEST(a_result_arrives_whole_in_any_pieces)
{
    static const size_t rows[][2] = {{0, 1},     {1, 1},      {100, 7},
                                     {100, 999}, {70000, 25}, {MAX_RESULT, SIZE_MAX}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        SCOPED_BUFFER(stream);
        size_t size = rows[i][0];
        message_put_header(&stream, (struct message_header){MESSAGE_RESULT, 7, size});
        for (size_t byte = 0; byte < size + 30; byte++) /* What follows it is not taken. */
            buffer_add(&stream, &(unsigned char){(unsigned char)(byte % 251)}, 1);

        struct reply reply = {0};
        assert_int_equal(receive(&stream, rows[i][1], &reply), REPLIES_GOT);
        assert_int_equal(reply.header.serial, 7);
        assert_int_equal(reply.header.size, size);
        assert_memory_equal(reply.result, stream.data + MESSAGE_HEADER_SIZE, size);
        free(reply.result);
    }
}

TEST(a_lying_header_is_refused_before_its_body)
{
    static const struct message_header headers[] = {
        {MESSAGE_RESULT, 0, MAX_RESULT + 1},
        {MESSAGE_RESULT, 0, UINT64_MAX},
        {MESSAGE_FAILURE, 0, MESSAGE_MAX_BODY + 1},
        {MESSAGE_SOLVE, 0, 0},
        {(enum message_type)200, 0, 8},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        SCOPED_BUFFER(stream);
        message_put_header(&stream, headers[i]);
        struct reply reply;
        assert_int_equal(receive(&stream, SIZE_MAX, &reply), REPLIES_GARBLED);
    }
}

TEST(a_failure_must_be_whole_and_within_bounds)
{
    struct diagnostic sent = {.message = "wrong",
                              .line = 2,
                              .column = 3,
                              .excerpt = "a\0c",
                              .excerpt_size = 3,
                              .caret = 3};
    SCOPED_BUFFER(body);
    struct reply reply = {0};
    message_put_failure(&body, VERDICT_BAD_INPUT, &sent);
    size_t size = body.size;
    assert_int_equal(pass(MESSAGE_FAILURE, &body, &reply), REPLIES_GOT);
    assert_int_equal(reply.verdict, VERDICT_BAD_INPUT);
    assert_string_equal(reply.diagnostic.message, "wrong");
    assert_int_equal(reply.diagnostic.column, 3);
    assert_memory_equal(reply.diagnostic.excerpt, "a\0c", 3);

    for (size_t cut = 0; cut <= size + 1; cut++) {
        message_put_failure(&body, VERDICT_BAD_INPUT, &sent);
        buffer_add_text(&body, "!");
        body.size = cut;
        assert_int_equal(pass(MESSAGE_FAILURE, &body, &reply),
                         cut == size ? REPLIES_GOT : REPLIES_GARBLED);
    }
    sent.caret++;
    message_put_failure(&body, VERDICT_BAD_INPUT, &sent);
    assert_int_equal(pass(MESSAGE_FAILURE, &body, &reply), REPLIES_GARBLED);
}

TEST(a_greeting_is_checked_again)
{
    struct greeting sent = {
        .manifest = {
            .name = "a",
            .option_count = 1,
            .options = {
                {.name = "n", .type = SPOOLD_INTEGER, .default_value = "-1", .min = INT64_MIN}}}};
    SCOPED_BUFFER(body);
    struct reply reply = {0};
    message_put_greeting(&body, &sent);
    assert_int_equal(pass(MESSAGE_READY, &body, &reply), REPLIES_GOT);
    assert_int_equal(reply.greeting.manifest.options[0].min, INT64_MIN);

    sent.manifest.name[0] = '/';
    message_put_greeting(&body, &sent);
    assert_int_equal(pass(MESSAGE_READY, &body, &reply), REPLIES_GARBLED);
}

TEST(numbers_and_text_are_bounded)
{
    SCOPED_BUFFER(body);
    struct reply reply;
    field_put_number(&body, SPOOLD_PROBE_MAX + 1);
    assert_int_equal(pass(MESSAGE_SCORE, &body, &reply), REPLIES_GARBLED);
    field_put_bytes(&body, "a\0b", 3);
    assert_int_equal(pass(MESSAGE_UNUSABLE, &body, &reply), REPLIES_GARBLED);

    char text[DIAGNOSTIC_MESSAGE_SIZE];
    memset(text, 'x', sizeof text);
    field_put_bytes(&body, text, sizeof text - 1);
    assert_int_equal(pass(MESSAGE_UNUSABLE, &body, &reply), REPLIES_GOT);
    field_put_bytes(&body, text, sizeof text);
    assert_int_equal(pass(MESSAGE_UNUSABLE, &body, &reply), REPLIES_GARBLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_arrives_whole_in_any_pieces),
        cmocka_unit_test(a_lying_header_is_refused_before_its_body),
        cmocka_unit_test(a_failure_must_be_whole_and_within_bounds),
        cmocka_unit_test(a_greeting_is_checked_again),
        cmocka_unit_test(numbers_and_text_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
