#include "spool/names.h"

#include "base/table.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ID "%016" PRIu64
#define BASE "%.200s" /* NAMES_LIMIT, which a label keeps to. */
#define ID_SIZE 16
#define REDIRECTED ".res"
#define KEPT_OF_LONG_NAME 160

const char *names_base(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

struct label names_label(uint64_t id, const char *queue, const char *name)
{
    const char *base = names_base(name);
    struct label label = {.id = id, .shortened = strlen(base) > NAMES_LIMIT};
    memccpy(label.queue, queue, '\0', sizeof label.queue - 1);
    if (!label.shortened) {
        memccpy(label.name, name, '\0', sizeof label.name - 1);
        return label;
    }
    int kept = KEPT_OF_LONG_NAME;
    while (kept > KEPT_OF_LONG_NAME - 3 && ((unsigned char)base[kept] & 0xc0) == 0x80)
        kept--; /* Not inside a UTF-8 character. */
    snprintf(label.name, sizeof label.name, "%.*s~%016" PRIx64, (int)(base - name) + kept, name,
             table_hash(base));
    return label;
}

struct path names_join(const char *folder, const char *entry)
{
    struct path path;
    char *end = path.text + sizeof path.text - 1;
    char *at = mempcpy(path.text, folder, strnlen(folder, sizeof path.text - 2));
    if (folder[0] && entry[0])
        *at++ = '/';
    *(char *)mempcpy(at, entry, strnlen(entry, (size_t)(end - at))) = '\0';
    return path;
}

struct path names_folder(const char *queue, const char *name)
{
    struct path path = names_join(queue, name);
    char *slash = strrchr(path.text, '/');
    *(slash ? slash : path.text) = '\0';
    return path;
}

const char *names_within_queue(const char *folder)
{
    const char *slash = strchr(folder, '/');
    return slash ? slash + 1 : "";
}

bool names_share_folder(const char *name, const char *other)
{
    ptrdiff_t size = names_base(name) - name;
    return names_base(other) - other == size && memcmp(name, other, (size_t)size) == 0;
}

static const char *ending(bool failed)
{
    return failed ? ".err" : ".out";
}

struct file_name names_input(const struct label *label)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, ID "%c" BASE, label->id, label->shortened ? '~' : '.',
             names_base(label->name));
    return name;
}

struct file_name names_draft(const struct label *label, bool failed)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, ID "+" BASE "%s", label->id, names_base(label->name),
             ending(failed));
    return name;
}

struct file_name names_outcome(const struct label *label, bool failed)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, BASE "%s", names_base(label->name), ending(failed));
    return name;
}

struct file_name names_redirected_draft(const struct label *label)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, ID "+" BASE REDIRECTED, label->id,
             names_base(label->name));
    return name;
}

struct file_name names_held_marker(const struct label *label)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, NAMES_HELD_MARKER BASE, names_base(label->name));
    return name;
}

struct file_name names_filed_marker(const struct label *label)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, ID "-" BASE ".marker", label->id,
             names_base(label->name));
    return name;
}

struct file_name names_set_aside(const char *outcome, uint64_t id)
{
    struct file_name name;
    const char *dot = strrchr(outcome, '.');
    int stem = (int)(dot && dot > outcome ? (size_t)(dot - outcome) : strlen(outcome));
    snprintf(name.text, sizeof name.text, "%.*s." ID "%s", stem, outcome, id, outcome + stem);
    return name;
}

struct label names_relabel(const struct label *label, const char *queue, const char *base)
{
    return names_label(label->id, queue, names_join(names_folder("", label->name).text, base).text);
}

#define TEXT_OF(number) #number
#define SHOW(number) TEXT_OF(number)

const char *names_refuse_folder(const char *folder)
{
    size_t depth = 1;
    for (const char *slash = folder; (slash = strchr(slash, '/')); slash++)
        depth++;
    if (depth > NAMES_DEPTH_LIMIT)
        return "it lies more than " SHOW(NAMES_DEPTH_LIMIT) " folders deep; move it further up";
    if (strlen(folder) > NAMES_FOLDER_LIMIT)
        return "its path is longer than " SHOW(NAMES_FOLDER_LIMIT) " bytes; use shorter names";
    /* In work/jobs/ it could not be told from a job. */
    if (names_parse("", names_base(folder), &(struct label){0}) != ENTRY_FOREIGN)
        return "its name starts with 16 digits, as those of jobs do; rename it";
    return NULL;
}

bool names_may_have_jobs(const char *folder)
{
    const char *slash = strchr(folder, '/');
    return slash ? !names_refuse_folder(slash + 1) : manifest_name_valid(folder);
}

static enum entry_kind kind_of(char mark, const char *rest, size_t *size)
{
    *size = strlen(rest);
    if (mark == '.' || mark == '~')
        return ENTRY_INPUT;
    if (mark != '+' || *size < 4)
        return ENTRY_FOREIGN;
    *size -= 4;
    return strcmp(rest + *size, ending(false)) == 0  ? ENTRY_DRAFT_OUT
           : strcmp(rest + *size, ending(true)) == 0 ? ENTRY_DRAFT_ERR
           : strcmp(rest + *size, REDIRECTED) == 0   ? ENTRY_DRAFT_REDIRECTED
                                                     : ENTRY_FOREIGN;
}

enum entry_kind names_parse(const char *folder, const char *entry, struct label *label)
{
    if (strspn(entry, "0123456789") != ID_SIZE || entry[ID_SIZE] == '\0')
        return ENTRY_FOREIGN;
    size_t size;
    enum entry_kind kind = kind_of(entry[ID_SIZE], entry + ID_SIZE + 1, &size);
    const char *below = strchrnul(folder, '/');
    if (kind == ENTRY_FOREIGN || size == 0 || size > NAMES_LIMIT ||
        below - folder >= MANIFEST_NAME_SIZE || strlen(below) > 1 + NAMES_FOLDER_LIMIT)
        return ENTRY_FOREIGN;

    *label = (struct label){.id = strtoull(entry, NULL, 10), .shortened = entry[ID_SIZE] == '~'};
    memcpy(label->queue, folder, (size_t)(below - folder));
    char *base = below[0] ? stpcpy(stpcpy(label->name, below + 1), "/") : label->name;
    memcpy(base, entry + ID_SIZE + 1, size);
    return kind;
}

uint64_t names_filed_id(const char *entry)
{
    bool has_id = strspn(entry, "0123456789") == ID_SIZE && entry[ID_SIZE] && entry[ID_SIZE + 1];
    const char *dot = strrchr(entry, '.');
    bool is_marker = has_id && entry[ID_SIZE] == '-' && dot && strcmp(dot, ".marker") == 0;
    return is_marker || (has_id && strchr(".~", entry[ID_SIZE])) ? strtoull(entry, NULL, 10) : 0;
}

/* Nearly every pattern starts or ends with a plain character, which rules out most names at a
 * fraction of the cost of fnmatch(). */
static bool rules_out(char of_pattern, char of_name)
{
    return tolower((unsigned char)of_pattern) != tolower((unsigned char)of_name) &&
           of_pattern != '*' && of_pattern != '?' && of_pattern != '[' && of_pattern != ']' &&
           of_pattern != '\\';
}

static bool matches(const char *start, size_t size, const char *name, size_t name_size)
{
    char pattern[PATH_MAX];
    if (size >= sizeof pattern || name_size == 0 ||
        rules_out(start[size - 1], name[name_size - 1]) || rules_out(start[0], name[0]))
        return false;
    *(char *)mempcpy(pattern, start, size) = '\0';
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

static bool any_matches(const char *patterns, const char *name)
{
    size_t name_size = strlen(name);
    while (*(patterns += strspn(patterns, " \t"))) {
        size_t size = strcspn(patterns, " \t");
        if (matches(patterns, size, name, name_size))
            return true;
        patterns += size;
    }
    return false;
}

bool names_ignored(const char *patterns, const char *name)
{
    for (const char *slash; (slash = strchr(name, '/')); name = slash + 1) {
        struct file_name folder;
        snprintf(folder.text, sizeof folder.text, "%.*s", (int)(slash - name), name);
        if (any_matches(patterns, folder.text))
            return true;
    }
    return any_matches(patterns, name);
}

bool names_leaves_folder(const char *patterns, const char *folder)
{
    return strncmp(folder, DROP_FOLDER_PREFIX, strlen(DROP_FOLDER_PREFIX)) == 0 ||
           names_ignored(patterns, folder);
}
