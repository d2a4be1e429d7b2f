#include "spoolctl/tree.h"

#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"
#include "spool/browse.h"
#include "spool/listing.h"
#include "spoolctl/user_path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#define STEP_FLAGS (O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

struct walk {
    struct tree *tree;
    struct tree_filter filter;
    int avoided;
    struct buffer path;  /* Of the entry at hand. */
    struct buffer found; /* Of `char *`. */
};

static bool is_same_folder(int one, int other)
{
    struct stat a, b;
    return fstat(one, &a) == 0 && fstat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static int open_folder(int parent, const char *name)
{
    int folder = openat(parent, name, STEP_FLAGS);
    return folder < 0 ? -errno : folder;
}

bool tree_open(struct tree *tree, const struct spool *spool, const char *folder)
{
    SCOPED_FD given = folder[0] ? user_path_open(spool, folder) : -ENOENT;
    *tree = (struct tree){.root = given < 0 ? given : open_folder(given, ".")};
    if (tree->root == -ENOTDIR)
        log_error("%s is not a folder; --output takes one folder, with all the files below it",
                  folder);
    else if (tree->root < 0)
        log_error("cannot read %s: %s", folder, user_path_explain(tree->root));
    return tree->root >= 0;
}

void tree_close(struct tree *tree)
{
    for (size_t i = 0; i < tree->paths.count; i++)
        free(tree->paths.items[i]);
    free(tree->paths.items);
    io_close(&tree->root);
}

static const char *reason_to_skip(const struct tree_filter *filter, const char *name,
                                  bool is_folder)
{
    if (names_ignored(filter->ignore, name))
        return "its name matches the setting 'ignore'";
    return !is_folder && workflow_marked_size(&filter->workflow, name) ? "it is a marker" : NULL;
}

static void walk_folder(struct walk *walk, int folder)
{
    SCOPED_LISTING(listing);
    size_t size = walk->path.size;
    int error = size < PATH_MAX ? listing_read(&listing, folder) : -ENAMETOOLONG;
    if (error) {
        log_error("cannot read %s: %s", buffer_text(&walk->path), strerror(-error));
        walk->tree->incomplete = true;
    }
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing_name(&listing, i);
        bool is_folder = listing.entries[i].is_folder;
        SCOPED_FD below = is_folder ? open_folder(folder, name) : -1;
        if (is_folder && is_same_folder(below, walk->avoided))
            continue;
        walk->path.size = size;
        buffer_format(&walk->path, "%s%s", name, is_folder ? "/" : "");
        const char *skipped = reason_to_skip(&walk->filter, name, is_folder);
        if (skipped) {
            log_notice("%s: skipped: %s", buffer_text(&walk->path), skipped);
            walk->tree->skipped++;
        } else if (is_folder) {
            walk_folder(walk, below);
        } else {
            char *path = memory_string(buffer_text(&walk->path));
            buffer_add(&walk->found, &path, sizeof path);
        }
    }
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void tree_list(struct tree *tree, const char *folder, struct tree_filter filter, int avoided)
{
    struct walk walk = {.tree = tree, .filter = filter, .avoided = avoided};
    buffer_format(&walk.path, "%s%s", folder, strchr(folder, '\0')[-1] == '/' ? "" : "/");
    tree->prefix = walk.path.size;
    walk_folder(&walk, tree->root);
    buffer_free(&walk.path);
    tree->paths = (struct cli_list){(void *)walk.found.data, walk.found.size / sizeof(char *)};
    if (tree->paths.count > 1)
        qsort(tree->paths.items, tree->paths.count, sizeof(char *), by_text);
}

int tree_open_parent(const struct tree *tree, int top, const char *relative, bool make)
{
    SCOPED_BUFFER(copy);
    buffer_add_text(&copy, relative);
    SCOPED_FD folder = open_folder(top, ".");
    for (char *rest = buffer_text(&copy); folder >= 0;) {
        if (top != tree->root && is_same_folder(folder, tree->root))
            return -EDEADLK;
        const char *name = strsep(&rest, "/");
        if (!rest)
            break;
        SCOPED_FD parent = folder;
        folder = open_folder(parent, name);
        if (folder == -ENOENT && make)
            folder = mkdirat(parent, name, 0777) == 0 || errno == EEXIST ? open_folder(parent, name)
                                                                         : -errno;
    }
    return io_take(&folder);
}

int tree_open_file(const struct tree *tree, const char *path, struct problem *problem)
{
    struct stat status;
    SCOPED_FD parent = tree_open_parent(tree, tree->root, path + tree->prefix, false);
    if (fstatat(parent, basename(path), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        !S_ISREG(status.st_mode)) {
        problem_set(problem, S_ISLNK(status.st_mode) ? "it is a link, which is not followed"
                                                     : "it is not a regular file");
        return -1;
    }
    int file = browse_open(parent, basename(path));
    if (file < 0)
        problem_set(problem, "cannot read it: %s", strerror(-file));
    return file < 0 ? -1 : file;
}
