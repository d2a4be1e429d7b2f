/* A harness's main() without an engine: runs the named files, and those in the named folders.
 * A folder may be absent, as findings/ is until the first one, but some input must run. */
#include "harness/choices.h"
#include "harness/promise.h"

#include <err.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void replay(const char *path, size_t size)
{
    fprintf(stderr, "%s\n", path);
    char *data = malloc(size + 1);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (!data || file < 0 || read(file, data, size) != (ssize_t)size)
        err(2, "%s", path);
    close(file);
    SCOPED_EXACT(input, data, size);
    free(data);
    LLVMFuzzerTestOneInput((const uint8_t *)input.data, size);
}

int main(int argc, char **argv)
{
    FTS *walk = argc > 1 ? fts_open(argv + 1, FTS_LOGICAL, NULL) : NULL;
    if (!walk)
        errx(2, "name the files or folders to replay");
    size_t count = 0;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F) {
            replay(entry->fts_path, (size_t)entry->fts_statp->st_size);
            count++;
        }
    }
    fts_close(walk);
    if (count == 0)
        errx(2, "found no input to replay");
    printf("%zu inputs pass\n", count);
    return 0;
}
