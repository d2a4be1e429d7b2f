/* The settings file. What is accepted is within its bounds, and what is refused has its line. */
#include "base/memory.h"
#include "harness/choices.h"
#include "harness/promise.h"
#include "settings/file.h"

#include <string.h>

#define PATH "etc/spoold.conf"

static void check_number(const void *owner, size_t offset, int64_t min, int64_t max,
                         enum quantity kind)
{
    int64_t value, again;
    struct problem problem;
    memcpy(&value, (const char *)owner + offset, sizeof value);
    if (value == SETTING_UNSET && offset == offsetof(struct settings, resume_wait))
        return;
    if (value == 0 && offset == offsetof(struct settings, keep))
        return;
    PROMISE(quantity_parse(kind, quantity_show(kind, value).text, min, max, &again, &problem),
            "a setting was accepted, though: %s", problem.text);
    PROMISE(again == value, "a quantity does not read back as it is shown");
}

static void check_settings(const struct settings *settings, size_t lines)
{
    for (const struct setting_row *row = setting_rows; row->key; row++)
        if (row->kind == SETTING_QUANTITY)
            check_number(settings, row->offset, row->min, row->max, row->quantity);
    for (const struct limit_row *row = limit_rows; row->key; row++)
        check_number(&settings->limits, row->offset, row->min, row->max, row->kind);
    PROMISE(settings->spool[0] != '\0', "the spool has no path");

    for (size_t i = 0; i < settings->queue_count; i++) {
        const struct queue_section *queue = &settings->queues[i];
        PROMISE(manifest_name_valid(queue->name), "a queue has a name that none may have");
        for (const struct queue_section *other = settings->queues; other < queue; other++)
            PROMISE(strcmp(other->name, queue->name) != 0, "two queues have one name");
        for (size_t k = 0; k < queue->key_count; k++)
            PROMISE(queue->keys[k].line > queue->line && queue->keys[k].line <= lines &&
                        !strpbrk(queue->keys[k].value, "\r\n"),
                    "a queue's key is not on one line of its section");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t lines = 1;
    for (size_t i = 0; i < size; i++)
        lines += data[i] == '\n';

    SCOPED_EXACT(file, data, size);
    FILE *stream = memory_checked(fmemopen(file.data, size, "r"));
    struct problem problem;
    struct settings *settings = settings_read_stream(stream, PATH, &problem);
    fclose(stream);

    if (settings) {
        check_settings(settings, lines);
    } else {
        PROMISE(strncmp(problem.text, PATH ":", sizeof PATH) == 0, "an error names no file");
        size_t line = strtoul(problem.text + sizeof PATH, NULL, 10);
        PROMISE(line >= 1 && line <= lines, "an error is on line %zu of %zu", line, lines);
    }
    settings_free(settings);
    return 0;
}
