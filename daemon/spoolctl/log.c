/* spoolctl log: prints the history, for people or as JSON. */
#include "base/log.h"
#include "base/escape.h"
#include "base/memory.h"
#include "base/quantity.h"
#include "cli/cli.h"
#include "spool/history_reader.h"
#include "spool/pairing.h"
#include "spoolctl/client.h"
#include "spoolctl/commands.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#define FOLLOW_INTERVAL 100000000 /* ns */

struct printer {
    const struct client *client;
    bool json, details;
    uint64_t count;
    struct buffer text, bytes;
};

static void add_text(struct printer *printer, const char *before, const char *escaped)
{
    buffer_add_text(&printer->text, before);
    value_reescape(&printer->text, escaped);
}

static struct quantity_text show_time(uint64_t milliseconds)
{
    return quantity_show_time((int64_t)(milliseconds / 1000));
}

/* It may have been set aside since. */
static struct path result_path(struct printer *printer, const struct record *record)
{
    return pairing_locate(printer->client->spool, value_unescape(&printer->bytes, record->result),
                          record->id);
}

static void print_details(struct printer *printer, const struct record *record)
{
    struct buffer *to = &printer->text;
    buffer_format(to, "  arrived  %s\n  started  %s\n", show_time(record->arrived).text,
                  show_time(record->started).text);
    if (record->solver[0]) {
        add_text(printer, "  solver   ", record->solver);
        add_text(printer, record->version[0] ? " " : "", record->version);
        buffer_format(to, ", for %" PRIu64 ".%03u ms\n", record->duration / 1000,
                      (unsigned)(record->duration % 1000));
    }
    add_text(printer, "  input    ", record->input);
    buffer_format(to, " (%" PRIu64 " bytes)\n  result   ", record->input_size);
    escape_text(to, result_path(printer, record).text);
    buffer_format(to, " (%" PRIu64 " bytes)\n", record->result_size);
    struct label next;
    if (history_next_job(value_unescape(&printer->bytes, record->result), &next)) {
        buffer_add_text(to, "  next     ");
        escape_text(to, names_join(next.queue, next.name).text);
        buffer_add_text(to, "\n");
    }
}

static void print_text(struct printer *printer, const char *queue, const struct record *record)
{
    buffer_format(&printer->text, "%s  %016" PRIu64, show_time(record->finished).text, record->id);
    add_text(printer, "  ", record->outcome);
    buffer_format(&printer->text, "  %s", queue);
    add_text(printer, queue[0] ? "/" : "", record->name);
    add_text(printer, record->message[0] ? ": " : "", record->message);
    buffer_add_text(&printer->text, "\n");
    if (printer->details)
        print_details(printer, record);
}

static void set_text(struct printer *printer, json_t *object, const char *key, const char *escaped)
{
    value_set(object, key,
              escaped[0] ? value_text(value_unescape(&printer->bytes, escaped)) : json_null());
}

static void print_json(struct printer *printer, const char *queue, const struct record *record)
{
    json_t *object = value_object();
    value_set_id(object, record->id);
    value_set_text(object, "queue", queue);
    set_text(printer, object, "name", record->name);
    set_text(printer, object, "outcome", record->outcome);
    value_set_text(object, "arrived", show_time(record->arrived).text);
    value_set_text(object, "started", show_time(record->started).text);
    value_set_text(object, "finished", show_time(record->finished).text);
    value_set_count(object, "solver_microseconds", record->duration);
    value_set_count(object, "input_size", record->input_size);
    value_set_count(object, "result_size", record->result_size);
    set_text(printer, object, "solver", record->solver);
    set_text(printer, object, "version", record->version);
    set_text(printer, object, "message", record->message);
    set_text(printer, object, "input", record->input);
    value_set_text(object, "result", result_path(printer, record).text);
    value_dump(&printer->text, object);
    json_decref(object);
}

static void print(void *context, const char *queue, const struct record *record)
{
    struct printer *printer = context;
    printer->text.size = 0;
    printer->count++;
    (printer->json ? print_json : print_text)(printer, queue, record);
    fwrite(printer->text.data, 1, printer->text.size, stdout);
}

static int print_history(struct printer *printer, struct history_filter filter, bool follow)
{
    struct history_reader *reader = history_reader_new(printer->client->spool, filter);
    int error;
    while (!(error = history_reader_poll(reader, print, printer)) && follow && fflush(stdout) == 0)
        nanosleep(&(struct timespec){.tv_nsec = FOLLOW_INTERVAL}, NULL);
    history_reader_free(reader);
    buffer_free(&printer->text);
    buffer_free(&printer->bytes);
    if (error)
        log_error("cannot read the history of %s: %s", printer->client->path, strerror(-error));
    return error ? EXIT_TROUBLE : EXIT_OK;
}

/* In ms since 1970. */
static uint64_t parse_since(const char *command, const char *text)
{
    static const char *const formats[] = {"%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%dT%H:%M%z", "%Y-%m-%d"};
    int64_t ago;
    if (quantity_parse(QUANTITY_DURATION, text, 0, INT64_MAX, &ago, &(struct problem){0}))
        return history_now() > (uint64_t)ago ? history_now() - (uint64_t)ago : 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct tm fields = {0};
        const char *end = strptime(text, formats[i], &fields);
        if (!end || *end)
            continue;
        long zone = fields.tm_gmtoff;
        time_t seconds = timegm(&fields) - zone;
        return seconds > 0 ? (uint64_t)seconds * 1000 : 0;
    }
    cli_misuse(
        command,
        "--since: expected how long ago, as in 90m or 7d; a day in UTC, as in 2026-12-31; or "
        "a time with its zone, as in 2026-12-31T20:05:18Z; found '%s'",
        text);
}

/* Without a queue, a name stands for its jobs in every queue. */
static int print_named(struct printer *printer, struct history_filter filter, const char *title,
                       bool follow)
{
    SCOPED_BUFFER(name);
    struct label label = names_label(0, "", title);
    if (!filter.queue) {
        label = client_parse_title(printer->client, title);
        filter.queue = label.queue[0] ? label.queue : NULL;
    }
    escape_text(&name, label.name);
    filter.name = buffer_text(&name);
    printer->details = true;
    int status = print_history(printer, filter, follow);
    if (status == EXIT_OK && printer->count == 0 && !filter.failed && !filter.since)
        log_warning("no job %s is on record; 'spoolctl status' shows those that have not ended",
                    title);
    return status;
}

int command_log(int argc, char **argv)
{
    const char *spool = NULL, *since = NULL;
    bool follow = false;
    struct client client;
    struct history_filter filter = {0};
    struct printer printer = {.client = &client};
    const struct cli_flag flags[] = {
        CLIENT_SPOOL_FLAG(&spool),
        {.name = "queue",
         .argument = "NAME",
         .help = "only this queue's jobs; '' is in/ itself",
         .value = &filter.queue},
        {.name = "failed", .help = "only jobs that got an .err", .given = &filter.failed},
        {.name = "since",
         .argument = "TIME",
         .help = "only jobs that have ended since then, as in 2h, 7d or 2026-12-31",
         .value = &since},
        {.name = "json", .help = "print one object on each line", .given = &printer.json},
        {.name = "follow", .help = "go on to print each job as it ends", .given = &follow},
        {0},
    };
    const struct cli_command command = {
        "spoolctl log",
        "[--spool DIR] [--queue NAME] [--failed] [--since TIME] [--json] [--follow] [[QUEUE/]NAME]",
        "Tells what became of each job, oldest first; or, in full, of those of one name.", flags,
        1};
    struct cli_list words = cli_parse(&command, argc, argv);
    filter.since = since ? parse_since(command.name, since) : 0;
    if (!client_open(&client, spool))
        return EXIT_TROUBLE;
    int status = filter.queue && !client_was_queue(&client, filter.queue)
                     ? client_refuse_queue(&client, filter.queue)
                 : words.count > 0 ? print_named(&printer, filter, words.items[0], follow)
                                   : print_history(&printer, filter, follow);
    client_close(&client);
    return status;
}
