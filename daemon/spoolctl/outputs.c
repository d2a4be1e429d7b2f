#include "spoolctl/outputs.h"

#include "base/io.h"
#include "base/log.h"
#include "host/diagnostic.h"
#include "report/value.h"
#include "spoolctl/interrupt.h"
#include "spoolctl/user_path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct content {
    int file;
    const char *data;
    size_t size;
};

static const char *explain(int error)
{
    return error == -EDEADLK   ? "it would lie among the inputs; name another folder with --output"
           : error == -ENOTDIR ? "a file or a link has the name of a folder"
                               : user_path_explain(error);
}

static bool make_folder(struct outputs *outputs, const struct spool *spool)
{
    outputs->folder = outputs->path[0] ? user_path_make_folder(spool, outputs->path) : -ENOENT;
    SCOPED_FD top = outputs->folder < 0
                        ? outputs->folder
                        : tree_open_parent(&outputs->tree, outputs->folder, "", false);
    int error = top < 0 ? top : faccessat(top, ".", W_OK, AT_EACCESS) == 0 ? 0 : -errno;
    if (error)
        log_error("cannot write to %s: %s", outputs->path, explain(error));
    return !error;
}

bool outputs_open(struct outputs *outputs, const struct spool *spool, const char *path,
                  const char *folder, struct tree_filter filter)
{
    *outputs = (struct outputs){.path = path, .folder = -1};
    if (!tree_open(&outputs->tree, spool, folder) || !make_folder(outputs, spool)) {
        tree_close(&outputs->tree);
        io_close(&outputs->folder);
        return false;
    }
    tree_list(&outputs->tree, folder, filter, outputs->folder);
    outputs->progress = progress_start(outputs->tree.paths.count);
    return true;
}

int outputs_close(struct outputs *outputs)
{
    const struct tree *tree = &outputs->tree;
    size_t missing = tree->paths.count - outputs->solved - outputs->failed;
    SCOPED_BUFFER(others);
    if (missing > 0)
        buffer_format(&others, ", %zu without an outcome", missing);
    if (tree->skipped > 0)
        buffer_format(&others, ", %zu skipped", tree->skipped);
    progress_clear(&outputs->progress);
    log_notice("%zu solved, %zu failed%s; the outcomes are in %s", outputs->solved, outputs->failed,
               buffer_text(&others), outputs->path);
    int status = missing > 0 || tree->incomplete ? EXIT_TROUBLE
                 : outputs->failed > 0           ? EXIT_JOB_FAILED
                                                 : EXIT_OK;
    tree_close(&outputs->tree);
    io_close(&outputs->folder);
    return status;
}

static const char *outcome_name(struct buffer *name, const char *path, bool failed)
{
    name->size = 0;
    buffer_format(name, "%s.%s", path, failed ? "err" : "out");
    return buffer_text(name);
}

/* A folder of that name is no outcome: it holds those of a folder in the tree. */
static int remove_outcome(int parent, const char *path, bool failed)
{
    SCOPED_BUFFER(name);
    bool gone = unlinkat(parent, outcome_name(&name, basename(path), failed), 0) == 0;
    return gone || errno == ENOENT || errno == EISDIR ? 0 : -errno;
}

int outputs_begin(const struct outputs *outputs, const char *path, struct problem *problem)
{
    const struct tree *tree = &outputs->tree;
    SCOPED_FD parent = tree_open_parent(tree, outputs->folder, path + tree->prefix, false);
    for (int failed = 0; failed <= 1 && parent >= 0; failed++)
        remove_outcome(parent, path, failed); /* If it fails, so will the writing. */
    return tree_open_file(tree, path, problem);
}

/* By a rename, so that an outcome is whole, and a link that has its name is only replaced. */
static int write_whole(int parent, const char *name, struct content content)
{
    char draft[sizeof ".spoolctl-ffffffff"];
    snprintf(draft, sizeof draft, ".spoolctl-%08x", arc4random());
    int file = openat(parent, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return -errno;
    int error = content.file >= 0 ? io_copy(file, content.file, content.size)
                                  : io_write(file, content.data, content.size);
    if (close(file) != 0 && !error)
        error = -errno;
    if (!error && renameat(parent, draft, parent, name) != 0)
        error = -errno;
    if (error)
        unlinkat(parent, draft, 0);
    return error;
}

static void put(struct outputs *outputs, const char *path, bool failed, struct content content)
{
    SCOPED_BUFFER(name);
    const char *relative = outcome_name(&name, path + outputs->tree.prefix, failed);
    SCOPED_FD parent = tree_open_parent(&outputs->tree, outputs->folder, relative, true);
    int error = parent < 0 ? parent : remove_outcome(parent, path, !failed);
    if (!error) {
        sigset_t signals = interrupt_hold();
        error = write_whole(parent, basename(relative), content);
        interrupt_release(&signals);
    }
    if (error) {
        progress_clear(&outputs->progress);
        log_error("cannot write %s/%s: %s", outputs->path, relative, explain(error));
    } else {
        ++*(failed ? &outputs->failed : &outputs->solved);
    }
}

void outputs_put_result(struct outputs *outputs, const char *path, int file, const char *data,
                        size_t size)
{
    put(outputs, path, false, (struct content){file, data, size});
}

void outputs_put_error(struct outputs *outputs, const char *path, struct buffer *text)
{
    SCOPED_BUFFER(line);
    SCOPED_BUFFER(shown);
    buffer_add(&line, buffer_text(text), strcspn(buffer_text(text), "\n"));
    value_reescape(&shown, buffer_text(&line));
    progress_clear(&outputs->progress);
    fprintf(stderr, "%s\n", buffer_text(&shown));
    put(outputs, path, true, (struct content){-1, text->data, text->size});
}

void outputs_refuse(struct outputs *outputs, const char *path, const char *why)
{
    struct diagnostic diagnostic;
    SCOPED_BUFFER(text);
    diagnostic_set(&diagnostic, "%s", why);
    diagnostic_print(&diagnostic, path, &text);
    outputs_put_error(outputs, path, &text);
}
