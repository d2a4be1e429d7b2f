/* libarchive: unpacks an archive in the scratch folder, and lists what is then on the disk. */
#include <spoold/plugin.h>

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    struct archive *archive = archive_read_new();
    archive_read_support_filter_all(archive);
    archive_read_support_format_all(archive);
    int state = archive_read_open_memory(archive, input->data, input->size);
    struct archive_entry *entry;
    while (state == ARCHIVE_OK &&
           (state = archive_read_next_header(archive, &entry)) == ARCHIVE_OK) {
        state = archive_read_extract(archive, entry, ARCHIVE_EXTRACT_PERM | ARCHIVE_EXTRACT_TIME);
        struct stat file;
        if (stat(archive_entry_pathname(entry), &file) == 0)
            spoold_printf(output, "%s %o %ld %ld\n", archive_entry_pathname(entry),
                          file.st_mode & 0777, file.st_size, file.st_mtime);
    }
    if (state != ARCHIVE_EOF)
        spoold_error(output, SPOOLD_NOWHERE, "%s", archive_error_string(archive));
    archive_read_free(archive);
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "archive", .process = process);
