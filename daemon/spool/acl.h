/* A result is made in work/, and a rename does not apply the default ACL of its new folder. This
 * does. Both functions return 0 or a negative errno. */
#ifndef SPOOL_ACL_H
#define SPOOL_ACL_H

#include "base/buffer.h"
#include "base/problem.h"

/* Leaves `acl` empty if the folder has none. `folder` may be a negative errno. */
MUST_USE int acl_read_default(struct buffer *acl, int folder);

/* Gives the file the rights that it would have if a shell had made it in that folder. */
MUST_USE int acl_inherit(int file, const struct buffer *acl);

#endif
