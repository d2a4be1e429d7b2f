/* One message from the broker; the same bytes are also tried as the setting `url`.
 *
 * Whatever is accepted must encode back to the very same bytes, so no message has two readings. */
#include "cluster/access.h"
#include "cluster/message.h"
#include "harness/choices.h"
#include "harness/promise.h"
#include "harness/shown.h"

#include <stdlib.h>
#include <string.h>

static void check_offer(const struct offer *offer)
{
    PROMISE(!strpbrk(offer->solver, " .*>/\r\n"), "a solver's name could break a subject");
    for (const struct limit_row *row = limit_rows; row->key; row++)
        PROMISE(limits_get(&offer->limits, row) >= row->min &&
                    limits_get(&offer->limits, row) <= row->max,
                "'%s' is beyond what the settings allow", row->key);
}

static void check_body(const struct cluster_message *message)
{
    if (message->type == CLUSTER_PRESENCE) {
        for (size_t i = 0; i < message->presence->offer_count; i++)
            check_offer(&message->presence->offers[i]);
    } else if (message->type == CLUSTER_REQUEST) {
        check_offer(&message->request->wanted);
        PROMISE(message->chunk.total <= (uint64_t)message->request->needs.max_input,
                "a request's input is larger than it admits to a machine");
    } else if (message->type == CLUSTER_FAILURE) {
        SCOPED_BUFFER(text);
        diagnostic_print(&message->failure->diagnostic, "name", &text);
        PROMISE(message->failure->verdict != VERDICT_SOLVED, "a failure has no failing verdict");
        PROMISE(shown_lines(text.data, text.size) <= 3, "a machine added lines to an error");
    }
}

static void check_message(const char *data, size_t size)
{
    struct cluster_message message;
    union cluster_message_body body;
    if (!cluster_message_get(&message, &body, data, size))
        return;
    PROMISE(message.chunk.offset + message.chunk.size <= message.chunk.total,
            "a chunk lies outside its whole");
    PROMISE(size - message.chunk.size <= CLUSTER_MIN_PAYLOAD,
            "a message is too large for some broker");
    PROMISE(!strpbrk(message.job, " .*>\r\n"), "a job's id could break a subject");
    check_body(&message);
    SCOPED_BUFFER(echo);
    cluster_message_put(&echo, message);
    echo.data[1] = (char)message.revision; /* A presence may be of another. */
    PROMISE(echo.size == size && memcmp(echo.data, data, size) == 0, "a message was misread");
}

static void check_url(const char *text)
{
    struct url url, again;
    struct problem problem;
    if (!url_parse(&url, text, false, &problem))
        return;
    PROMISE(!strpbrk(url.text, "@, "), "libnats could read a secret or a second server in a url");
    PROMISE(url_parse(&again, url.text, false, &problem) && strcmp(url.host, again.host) == 0 &&
                strcmp(url.text, again.text) == 0 && url.tls == again.tls &&
                url.loopback == again.loopback,
            "a url is shown as another");
    PROMISE(!url.loopback || strncmp(url.host, "127.", 4) == 0 || strchr(url.host, ':') ||
                strcasecmp(url.host, "localhost") == 0,
            "a name was taken for loopback");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_EXACT(message, data, size);
    check_message(message.data, size);
    char *text = choose_text(&(struct choices){data, size}, '\0');
    check_url(text);
    free(text);
    return 0;
}
