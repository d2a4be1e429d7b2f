#include "spool/acl.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#define DEFAULT_ACL "system.posix_acl_default"
#define ACCESS_ACL "system.posix_acl_access"

int acl_read_default(struct buffer *acl, int folder)
{
    if (folder < 0)
        return folder;
    ssize_t size = fgetxattr(folder, DEFAULT_ACL, NULL, 0);
    if (size > 0)
        size = fgetxattr(folder, DEFAULT_ACL, buffer_room(acl, (size_t)size), (size_t)size);
    acl->size = size > 0 ? (size_t)size : 0;
    return size >= 0 || errno == ENODATA || errno == EOPNOTSUPP || errno == ENOSYS ? 0 : -errno;
}

/* As at a creation with the mode 0666, the owner, the mask and the others lose their x. */
int acl_inherit(int file, const struct buffer *acl)
{
    struct stat status;
    if (acl->size == 0)
        return 0;
    bool done = fsetxattr(file, ACCESS_ACL, acl->data, acl->size, 0) == 0 &&
                fstat(file, &status) == 0 && fchmod(file, status.st_mode & DEFFILEMODE) == 0;
    return done ? 0 : -errno;
}
