/* A segment of the history. A search for a name finds what reading all of it does; whatever damage
 * comes before it, a record that is appended is read back as it was; and no part of one is a
 * record.
 */
#include "base/escape.h"
#include "base/io.h"
#include "base/memory.h"
#include "harness/promise.h"
#include "spool/history.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct reading {
    const char *name;
    size_t count, named;
    struct buffer last_line, last_message;
};

static void see(void *context, const struct record *record, const char *line, size_t size)
{
    struct reading *reading = context;
    reading->count++;
    reading->named += strcmp(record->name, reading->name) == 0;
    reading->last_line.size = 0;
    buffer_add(&reading->last_line, line, size + 1);
    escape_undo(&reading->last_message, record->message, strlen(record->message));
}

static void read_all(int file, const char *needle, struct reading *reading)
{
    uint64_t offset = 0;
    int more;
    do
        more = history_scan(file, &offset, needle, see, reading);
    while (more > 0);
    PROMISE(more == 0, "the segment cannot be read");
}

static void reading_free(struct reading *reading)
{
    buffer_free(&reading->last_line);
    buffer_free(&reading->last_message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_BUFFER(text);
    buffer_add(&text, data, size < 4096 ? size : 4096);
    const char *message = buffer_text(&text);
    struct history_writer writer = {0};
    history_add(&writer, &(struct record){size, "x", "solved", .solver = "", .version = "",
                                          .message = message, .input = "", .result = message});
    SCOPED_FD file = memfd_create("segment", MFD_CLOEXEC);
    PROMISE(io_write(file, data, size) == 0 &&
                io_write(file, writer.text.data, writer.text.size) == 0,
            "the segment cannot be written");

    struct reading all = {.name = "x"}, search = {.name = "x"};
    read_all(file, NULL, &all);
    read_all(file, "\tx\t", &search);
    PROMISE(all.named > 0 && search.named == all.named, "a search misses a record");
    PROMISE(all.last_line.size == writer.text.size - 1 &&
                memcmp(all.last_line.data, writer.text.data + 1, all.last_line.size) == 0 &&
                strcmp(buffer_text(&all.last_message), message) == 0,
            "a record does not read back");
    size_t cut = (size > 0 ? data[0] : 0) * (all.last_line.size - 2) / UINT8_MAX;
    PROMISE(!record_parse(all.last_line.data, cut, &(struct record){0}), "a torn line is a record");
    reading_free(&all);
    reading_free(&search);
    history_close(&writer);
    return 0;
}
