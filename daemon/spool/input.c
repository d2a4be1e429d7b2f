#include "spool/input.h"

#include "base/io.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>

/* A read lease is refused while anyone has the file open for writing. On another user's file it
 * takes CAP_LEASE. */
static enum writers ask_for_lease(int fd)
{
    if (fcntl(fd, F_SETLEASE, F_RDLCK) == 0)
        return WRITERS_NONE;
    return errno == EAGAIN ? WRITERS_SOME : WRITERS_UNKNOWN;
}

int input_stat(struct input_file *file, int folder, const char *name)
{
    *file = (struct input_file){.fd = -1, .writers = WRITERS_NONE};
    if (folder < 0)
        return folder;
    return fstatat(folder, name, &file->status, AT_SYMLINK_NOFOLLOW) == 0 ? 0 : -errno;
}

int input_open(struct input_file *file, const struct spool *spool, int folder, const char *name)
{
    int error = input_stat(file, folder, name);
    if (error || !S_ISREG(file->status.st_mode))
        return error;

    /* The flags matter if the file has been swapped for a link or a FIFO just now. */
    file->fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file->fd < 0) {
        /* EWOULDBLOCK: a file server holds a write lease for its client. */
        file->writers = errno == EWOULDBLOCK ? WRITERS_SOME : WRITERS_UNKNOWN;
        return errno == EWOULDBLOCK || errno == EACCES || errno == EPERM ? 0 : -errno;
    }
    file->writers = spool_has_leases(spool) ? ask_for_lease(file->fd) : WRITERS_UNKNOWN;
    /* Again, since only under the lease does the size hold still. */
    return fstat(file->fd, &file->status) == 0 ? 0 : -errno;
}

static const char *describe_type(mode_t mode)
{
    switch (mode & S_IFMT) {
    case S_IFLNK:
        return "a symbolic link";
    case S_IFIFO:
        return "a FIFO";
    case S_IFSOCK:
        return "a socket";
    case S_IFDIR:
        return "a folder";
    default:
        return "a device";
    }
}

static char *refuse_unreadable(const struct stat *status)
{
    struct passwd entry, *user = NULL;
    char room[4096];
    getpwuid_r(status->st_uid, &entry, room, sizeof room, &user);
    return memory_format("refused: the daemon may not read it (owner %s%suid %u, group %u, mode "
                         "%04o); drop it with 'spoolctl submit', or chmod it to be readable first",
                         user ? user->pw_name : "", user ? ", " : "", status->st_uid,
                         status->st_gid, status->st_mode & ALLPERMS);
}

int input_read(struct input *input, const struct input_file *file, const struct label *label,
               uint64_t max_input)
{
    *input = (struct input){.payload = PAYLOAD_NONE};
    if (!S_ISREG(file->status.st_mode))
        input->refusal = memory_format("refused: it is %s, and only regular files are read",
                                       describe_type(file->status.st_mode));
    else if (label->shortened)
        input->refusal = memory_format("refused: its name is longer than %d bytes", NAMES_LIMIT);
    else if (file->fd < 0)
        input->refusal = refuse_unreadable(&file->status);
    else if ((uint64_t)file->status.st_size <= max_input)
        return payload_load(&input->payload, file->fd, (uint64_t)file->status.st_size);
    return 0;
}

static bool is_leased(const struct input_file *file)
{
    return file->fd >= 0 && file->writers == WRITERS_NONE;
}

bool input_disturbed(const struct input_file *file)
{
    return is_leased(file) && fcntl(file->fd, F_GETLEASE) == F_UNLCK;
}

void input_close(struct input_file *file)
{
    /* A large payload shares this open file, and the lease would live on in it. */
    if (is_leased(file) && (uint64_t)file->status.st_size > PAYLOAD_SMALL)
        fcntl(file->fd, F_SETLEASE, F_UNLCK);
    io_close(&file->fd);
}

void input_free(struct input *input)
{
    free(input->refusal);
    payload_free(&input->payload);
    *input = (struct input){.payload = PAYLOAD_NONE};
}
