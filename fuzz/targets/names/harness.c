/* A file's name: as dropped into in/, as found in work/ at recovery, and as shown to a user. */
#include "base/escape.h"
#include "base/memory.h"
#include "harness/choices.h"
#include "harness/promise.h"
#include "harness/shown.h"
#include "settings/settings.h"
#include "spool/downloads.h"
#include "spool/names.h"

#include <stdlib.h>
#include <string.h>

static void check_recovered(const struct label *label, struct file_name entry, enum entry_kind kind)
{
    struct label found;
    PROMISE(names_parse(label->queue, entry.text, &found) == kind && found.id == label->id &&
                strcmp(found.name, label->name) == 0 &&
                (kind != ENTRY_INPUT || found.shortened == label->shortened),
            "recovery would not know this job's file");
}

static void check_dropped(const char *name)
{
    struct label label = names_label(NAMES_ID_END - strlen(name), "queue", name);
    PROMISE(label.shortened == (strlen(name) > NAMES_LIMIT) &&
                label.shortened == (strcmp(label.name, name) != 0),
            "a name was changed, or is kept though too long");
    check_recovered(&label, names_input(&label), ENTRY_INPUT);
    check_recovered(&label, names_draft(&label, false), ENTRY_DRAFT_OUT);
    check_recovered(&label, names_draft(&label, true), ENTRY_DRAFT_ERR);
    check_recovered(&label, names_redirected_draft(&label), ENTRY_DRAFT_REDIRECTED);

    struct file_name aside = names_set_aside(names_outcome(&label, true).text, label.id);
    PROMISE(strcmp(aside.text + strlen(aside.text) - strlen(".err"), ".err") == 0,
            "the longest of a job's names was cut short");
}

/* What recovery takes for its own must be a name that the daemon would have written. */
static void check_found(const char *entry)
{
    struct label label;
    enum entry_kind kind = names_parse("", entry, &label);
    if (kind == ENTRY_FOREIGN)
        return;
    struct file_name again = kind == ENTRY_INPUT ? names_input(&label)
                             : kind == ENTRY_DRAFT_REDIRECTED
                                 ? names_redirected_draft(&label)
                                 : names_draft(&label, kind == ENTRY_DRAFT_ERR);
    PROMISE(strcmp(again.text, entry) == 0, "a stranger's file was taken for a job's");
}

/* Any name may be noted, and so may that of its control file. */
static void check_download(const char *name)
{
    struct downloads downloads = {0};
    downloads_note(&downloads, name);
    PROMISE(!downloads_find(&downloads, name), "a file would wait for itself");
    char *control = memory_format("%s.part", name);
    downloads_note(&downloads, control);
    PROMISE(downloads_find(&downloads, name), "a download would not wait for its control file");
    free(control);
    downloads_clear(&downloads);
}

/* Different names must never look the same, so the escapes can be undone. */
static void check_shown(const char *name)
{
    static const char letters[] = "\\tnr", meanings[] = "\\\t\n\r";
    SCOPED_BUFFER(text);
    escape_text(&text, name);
    PROMISE(shown_lines(text.data, text.size) == 0, "a name is shown on several lines");
    for (const char *at = buffer_text(&text); *at; at++, name++) {
        char byte = *at;
        if (byte == '\\' && *++at == 'x') {
            byte = (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else if (byte == '\\') {
            const char *letter = memchr(letters, *at, sizeof letters - 1);
            PROMISE(letter, "a backslash is shown bare");
            byte = meanings[letter - letters];
        }
        PROMISE(byte == *name, "a name is shown as another");
    }
    PROMISE(*name == '\0', "a name is shown without its end");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *name = choose_text(&(struct choices){data, size < NAME_MAX ? size : NAME_MAX}, '/');
    if (name[0] != '\0') {
        bool ignored = names_ignored(SETTINGS_DEFAULT_IGNORE, name);
        PROMISE(ignored || (name[0] != '.' && name[strlen(name) - 1] != '~'),
                "a hidden file or a backup would be taken");
        check_dropped(name);
        check_found(name);
        check_download(name);
        check_shown(name);
    }
    free(name);
    return 0;
}
