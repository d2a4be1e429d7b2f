/* The messages between daemon and worker. The input is one byte, which says how many arrive in each
 * read, and then a stream from a worker. It is also tried as the daemon's SETUP.
 *
 * Whatever is accepted must encode back to the very same bytes, so no message has two readings. */
#include "harness/choices.h"
#include "harness/promise.h"
#include "harness/shown.h"
#include "wire/replies.h"

#include <stdlib.h>
#include <string.h>

#define MAX_RESULT 2000

static void check_failure(const struct reply *reply)
{
    PROMISE(reply->verdict != VERDICT_SOLVED && verdict_name(reply->verdict),
            "a failure has no failing verdict");
    SCOPED_BUFFER(text);
    diagnostic_print(&reply->diagnostic, "name", &text);
    PROMISE(shown_lines(text.data, text.size) <= 3, "a worker added lines to an error");
}

static void check_greeting(const struct greeting *greeting)
{
    struct options options;
    struct problem problem;
    PROMISE(manifest_name_valid(greeting->manifest.name), "a solver has a name that none may have");
    PROMISE(options_parse(&options, &greeting->manifest, "", &problem), "%s", problem.text);
}

static void put_body(struct buffer *to, struct reply *reply)
{
    switch (reply->header.type) {
    case MESSAGE_READY:
        check_greeting(&reply->greeting);
        message_put_greeting(to, &reply->greeting);
        break;
    case MESSAGE_FAILURE:
        check_failure(reply);
        message_put_failure(to, reply->verdict, &reply->diagnostic);
        break;
    case MESSAGE_RESULT:
        PROMISE(reply->header.size <= MAX_RESULT, "a result is over its limit");
        buffer_add(to, reply->result, (size_t)reply->header.size);
        free(reply->result);
        break;
    case MESSAGE_UNUSABLE:
        field_put_text(to, reply->diagnostic.message);
        break;
    case MESSAGE_SCORE:
    case MESSAGE_RESULT_FILE:
        field_put_number(to, reply->number);
        break;
    default:
        PROMISE(reply->header.type == MESSAGE_STARTED, "a request was taken for a reply");
    }
}

/* Appends the replies that are accepted, encoded anew. */
static void echo_replies(struct buffer *echo, struct choices stream, size_t step)
{
    struct replies replies = {.max_result = MAX_RESULT};
    enum replies_status status = REPLIES_NEED_MORE;
    while (stream.size > 0 && status == REPLIES_NEED_MORE) {
        size_t size;
        char *room = replies_room(&replies, &size);
        PROMISE(size > 0, "there is no room to read into");
        size = size < step ? size : step;
        size = size < stream.size ? size : stream.size;
        memcpy(room, stream.data, size);
        stream = (struct choices){stream.data + size, stream.size - size};
        replies_fill(&replies, size);

        struct reply reply;
        while ((status = replies_next(&replies, &reply)) == REPLIES_GOT) {
            message_put_header(echo, reply.header);
            put_body(echo, &reply);
        }
    }
    replies_free(&replies);
}

static bool starts_with(struct choices stream, const struct buffer *start)
{
    return start->size == 0 ||
           (start->size <= stream.size && memcmp(stream.data, start->data, start->size) == 0);
}

static void check_setup(struct choices body)
{
    struct setup setup;
    struct cursor cursor = {.data = (const char *)body.data, .size = body.size};
    message_get_setup(&cursor, &setup);
    if (!field_finished(&cursor))
        return;
    SCOPED_BUFFER(echo);
    message_put_setup(&echo, &setup);
    PROMISE(echo.size == body.size && starts_with(body, &echo), "a setup was misread");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct choices stream = {data, size};
    size_t step = 1 + choose_below(&stream, 256);
    SCOPED_BUFFER(in_pieces);
    SCOPED_BUFFER(at_once);
    echo_replies(&in_pieces, stream, step);
    echo_replies(&at_once, stream, SIZE_MAX);
    PROMISE(starts_with(stream, &in_pieces) && starts_with(stream, &at_once),
            "a reply was misread");
    PROMISE(in_pieces.size == at_once.size, "how the bytes arrived changed the replies");
    check_setup(stream);
    return 0;
}
