#include "catalog/known.h"

#include "base/escape.h"
#include "base/io.h"
#include "base/log.h"
#include "spool/status_file.h"

#include <errno.h>
#include <string.h>

static void add_line(struct buffer *to, const char *name, bool has_probe, const char *path)
{
    buffer_format(to, "%s %s ", name, has_probe ? "probe" : "-");
    escape_text(to, basename(path));
    buffer_add_text(to, "\n");
}

static void identify(struct broken_plugin *broken, const char *record)
{
    for (const char *line = record, *end; (end = strchr(line, '\n')); line = end + 1) {
        char name[MANIFEST_NAME_SIZE] = "";
        memccpy(name, line, ' ', strnlen(line, sizeof name - 1));
        name[strcspn(name, " ")] = '\0';
        for (int has_probe = 0; has_probe <= 1 && manifest_name_valid(name); has_probe++) {
            SCOPED_BUFFER(wanted);
            add_line(&wanted, name, has_probe, broken->path);
            if (strncmp(line, wanted.data, wanted.size) == 0) {
                memcpy(broken->name, name, sizeof name);
                broken->known = true;
                broken->had_probe = has_probe;
            }
        }
    }
}

/* A spool of the first release has no record, but it has the folders of its solvers. */
static void identify_by_folder(struct broken_plugin *broken, const struct spool *spool)
{
    SCOPED_FD folder =
        manifest_name_valid(broken->name) ? spool_folder(spool, AREA_JOBS, broken->name) : -1;
    broken->known = broken->had_probe = folder >= 0;
}

void known_identify(struct catalog *catalog, const char *path)
{
    SCOPED_BUFFER(record);
    struct spool *spool =
        catalog->broken_count > 0 ? spool_attach(path, &(struct problem){0}) : NULL;
    if (!spool)
        return;
    bool recorded = status_file_read(spool, STATUS_FILE_SOLVERS, &record) == 0;
    for (size_t i = 0; i < catalog->broken_count; i++) {
        if (recorded)
            identify(&catalog->broken[i], buffer_text(&record));
        else
            identify_by_folder(&catalog->broken[i], spool);
    }
    spool_close(spool);
}

void known_record(const struct catalog *catalog, const struct spool *spool)
{
    SCOPED_BUFFER(old);
    SCOPED_BUFFER(record);
    for (size_t i = 0; i < catalog->solver_count; i++) {
        const struct solver *solver = catalog->solvers[i];
        add_line(&record, solver->manifest.name, solver->manifest.has_probe, solver->path);
    }
    for (size_t i = 0; i < catalog->broken_count; i++) {
        const struct broken_plugin *broken = &catalog->broken[i];
        if (broken->known)
            add_line(&record, broken->name, broken->had_probe, broken->path);
    }
    if (status_file_read(spool, STATUS_FILE_SOLVERS, &old) == 0 &&
        strcmp(buffer_text(&old), buffer_text(&record)) == 0)
        return;
    int error = status_file_write(spool, STATUS_FILE_SOLVERS, &record);
    if (error)
        log_warning("cannot write %s: %s", status_file_path(STATUS_FILE_SOLVERS), strerror(-error));
}
