#include "catalog/sealed_copy.h"

#include "base/io.h"
#include "catalog/origin.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

int sealed_copy_make(const char *path)
{
    SCOPED_FD file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    struct rlimit limit;
    if (file < 0 || fstat(file, &status) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0)
        return -errno;
    /* `ulimit -f` binds a file in memory too. The open file at least outlasts its name. */
    if ((rlim_t)status.st_size >= limit.rlim_cur)
        return io_take(&file);

    char name[64]; /* Shown in /proc/PID/maps. */
    snprintf(name, sizeof name, "%s", basename(path));
    SCOPED_FD copy = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (copy < 0)
        return -errno;
    off_t size = 0;
    for (ssize_t count = 1; count > 0 && size < status.st_size;)
        if ((count = sendfile(copy, file, &size, (size_t)(status.st_size - size))) < 0)
            return -errno;

    if (size > 0) {
        char *image = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, copy, 0);
        if (image == MAP_FAILED)
            return -errno;
        origin_make_relative(image, (size_t)size);
        munmap(image, (size_t)size);
    }
    if (fcntl(copy, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return -errno;
    return io_take(&copy);
}
