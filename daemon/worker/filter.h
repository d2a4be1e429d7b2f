/* The seccomp filters, which the build compiles from the table in policy.c. */
#ifndef WORKER_FILTER_H
#define WORKER_FILTER_H

#include <linux/filter.h>

enum filter {
    FILTER_PLUGIN,
    FILTER_PROGRAM,
    FILTER_NO_LANDLOCK, /* A plugin's, which also asks about each file that is opened to read. */
    FILTER_COUNT
};

/* The calls, besides open, that make or remove a name. */
#define FILTER_WRITING_CALLS                                                                     \
    "creat mkdir mkdirat mknod mknodat link linkat symlink symlinkat rename renameat renameat2 " \
    "unlink unlinkat rmdir"

/* Those that change a file out of Landlock's sight. */
#define FILTER_CHANGING_CALLS \
    "chmod fchmod fchmodat chown lchown fchown fchownat utimensat truncate"

/* The flags of clone that would take a task out of its supervisor's sight. */
#define FILTER_FOREIGN_CLONE                                                                      \
    (CLONE_PARENT | CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | \
     CLONE_NEWPID | CLONE_NEWNET)

extern const struct sock_fprog filters[FILTER_COUNT];

#endif
