#include "spoolctl/writers.h"

#include "spool/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/vfs.h>
#include <time.h>

enum writers writers_ask(int file)
{
    struct statfs disk;
    signal(SIGIO, SIG_IGN); /* From a writer who comes while the lease is held. */
    if (fcntl(file, F_SETLEASE, F_RDLCK) == 0) {
        fcntl(file, F_SETLEASE, F_UNLCK); /* Or that writer would wait for the whole copy. */
        return WRITERS_NONE;
    }
    return errno == EAGAIN && fstatfs(file, &disk) == 0 && spool_type_has_leases((long)disk.f_type)
               ? WRITERS_SOME
               : WRITERS_UNKNOWN;
}

bool writers_seen(int file, const struct stat *before)
{
    struct stat now;
    return writers_ask(file) == WRITERS_SOME || fstat(file, &now) != 0 ||
           now.st_size != before->st_size || now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != before->st_mtim.tv_nsec;
}

unsigned writers_pause_left(const struct stat *status)
{
    /* A write sets both times. The one may have been set ahead since, and a chmod moves the other.
     */
    time_t written = status->st_mtime < status->st_ctime ? status->st_mtime : status->st_ctime;
    double age = difftime(time(NULL), written);
    return age < 0 ? WRITERS_PAUSE : age < WRITERS_PAUSE ? WRITERS_PAUSE - (unsigned)age : 0;
}
