#include "cluster/message.h"

#include "cluster/limits.h"

#include <endian.h>
#include <inttypes.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <string.h>

/* A message begins with its type, the protocol's revision and "spoolC", in one number. */
#define MAGIC UINT64_C(0x73706f6f6c43)
#define CODE_TEXT(codec, array) code_text(codec, array, sizeof(array))

struct offer offer_of(const struct solver_config *config)
{
    const struct program *program = config->code->program;
    struct offer offer = {.limits = config->limits};
    memcpy(offer.solver, config->solver, sizeof offer.solver);
    memcpy(offer.version, config->version, sizeof offer.version);
    if (program) {
        SCOPED_BUFFER(section);
        field_put_bytes(&section, program->command.data, program->command.size);
        field_put_bytes(&section, program->read.data, program->read.size);
        field_put_bytes(&section, program->env.data, program->env.size);
        struct sha256_ctx hash;
        uint64_t digest;
        sha256_init(&hash);
        sha256_update(&hash, section.size, (const uint8_t *)section.data);
        sha256_digest(&hash, sizeof digest, (uint8_t *)&digest);
        snprintf(offer.version, sizeof offer.version, "program-%016" PRIx64, be64toh(digest));
    }
    return offer;
}

const struct offer *offer_find(const struct presence *presence, const char *solver)
{
    for (size_t i = 0; i < presence->offer_count; i++)
        if (strcmp(presence->offers[i].solver, solver) == 0)
            return &presence->offers[i];
    return NULL;
}

/* Each layout is written once, for both directions. With `to` it encodes, and only reads fields. */
struct codec {
    struct buffer *to;
    struct cursor from;
};

static void code_number(struct codec *codec, uint64_t *number, uint64_t max)
{
    if (codec->to)
        field_put_number(codec->to, *number);
    else
        *number = field_get_number(&codec->from, max);
}

static void code_text(struct codec *codec, char *text, size_t room)
{
    if (codec->to)
        field_put_text(codec->to, text);
    else
        field_get_text(&codec->from, text, room);
}

/* Needs may be zero; limits that a worker will get are within the settings' bounds. */
static void code_limits(struct codec *codec, struct limits *limits, bool are_needs)
{
    for (const struct limit_row *row = limit_rows; row->key; row++) {
        code_number(codec, (uint64_t *)(void *)((char *)limits + row->offset), (uint64_t)row->max);
        codec->from.failed |= !are_needs && limits_get(limits, row) < row->min;
    }
}

static void code_offer(struct codec *codec, struct offer *offer)
{
    CODE_TEXT(codec, offer->solver);
    CODE_TEXT(codec, offer->version);
    code_limits(codec, &offer->limits, false);
    codec->from.failed |= !manifest_name_valid(offer->solver);
}

static void code_body(struct codec *codec, const struct cluster_message *message)
{
    if (message->type == CLUSTER_PRESENCE) {
        struct presence *presence = message->presence;
        CODE_TEXT(codec, presence->name);
        code_number(codec, &presence->workers, CLUSTER_MAX_WORKERS);
        code_number(codec, &presence->busy, CLUSTER_MAX_WORKERS);
        code_number(codec, &presence->offer_count, CLUSTER_MAX_OFFERS);
        for (size_t i = 0; i < presence->offer_count; i++)
            code_offer(codec, &presence->offers[i]);
    } else if (message->type == CLUSTER_REQUEST) {
        struct request *request = message->request;
        code_offer(codec, &request->wanted);
        code_limits(codec, &request->needs, true);
        CODE_TEXT(codec, request->options);
        CODE_TEXT(codec, request->name);
        codec->from.failed |= message->chunk.total > (uint64_t)request->needs.max_input ||
                              limits_shortfall(&request->wanted.limits, &request->needs);
    } else if (message->type == CLUSTER_FAILURE) {
        struct failure *failure = message->failure;
        code_limits(codec, &failure->limits, false);
        if (codec->to)
            message_put_failure(codec->to, failure->verdict, &failure->diagnostic);
        else
            failure->verdict = message_get_failure(&codec->from, &failure->diagnostic);
    }
}

static void code_header(struct codec *codec, struct cluster_message *message)
{
    struct chunk *chunk = &message->chunk;
    code_number(codec, &message->sender, UINT64_MAX);
    CODE_TEXT(codec, message->job);
    codec->from.failed |= message->job[strspn(message->job, "0123456789abcdef")] != '\0';
    code_number(codec, &message->nanoseconds, INT64_MAX);
    code_number(codec, &message->window, UINT64_MAX);
    code_number(codec, &chunk->total, SIZE_MAX / 4);
    code_number(codec, &chunk->offset, chunk->total);
    code_number(codec, &chunk->size, chunk->total - chunk->offset);
}

void cluster_message_put(struct buffer *to, struct cluster_message message)
{
    struct codec codec = {.to = to};
    field_put_number(to, MAGIC << 16 | CLUSTER_REVISION << 8 | message.type);
    code_header(&codec, &message);
    code_body(&codec, &message);
    buffer_add(to, message.chunk.data, (size_t)message.chunk.size);
}

bool cluster_message_get(struct cluster_message *message, union cluster_message_body *body,
                         const char *data, size_t size)
{
    struct codec codec = {.from = {data, size, .failed = size > CLUSTER_MAX_SIZE}};
    uint64_t first = field_get_number(&codec.from, UINT64_MAX);
    *message = (struct cluster_message){first & 0xff, first >> 8 & 0xff, .body = body};
    code_header(&codec, message);
    code_body(&codec, message);
    message->chunk.data = codec.from.data;
    return !codec.from.failed && codec.from.size == message->chunk.size && message->sender != 0 &&
           first >> 16 == MAGIC && message->type <= CLUSTER_DONE &&
           (message->revision == CLUSTER_REVISION || message->type == CLUSTER_PRESENCE);
}
