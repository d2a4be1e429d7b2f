#include "worker/invocation.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <ctype.h>
#include <string.h>

#define MAX_EXTENSION 64

/* Such as ".pdf" or ".tar.gz". It has nothing that a shell or a program could take for syntax. */
static const char *extension(const char *name)
{
    const char *end = strchr(name, '\0'), *found = end;
    for (const char *next = end; next > name && end - next < MAX_EXTENSION;) {
        unsigned char byte = (unsigned char)*--next;
        if (!isalnum(byte) && byte < 0x80 && !strchr("._+-", byte))
            break;
        if (byte == '.' && next > name && next[-1] != '/')
            found = next;
    }
    return found;
}

/* Makes the path when it is first needed. Returns how much of `text` it has replaced. */
static size_t fill_in(struct buffer *to, const char *text, const char *mark, char **path,
                      const char *folder, const char *name)
{
    if (strncmp(text, mark, strlen(mark)) != 0)
        return 0;
    if (!*path)
        *path =
            memory_format("%s/%.*sput%s", folder, (int)strlen(mark) - 2, mark + 1, extension(name));
    buffer_add_text(to, *path);
    return strlen(mark);
}

static char *make_argument(struct invocation *invocation, const char *word, const char *folder,
                           const char *name)
{
    struct buffer argument = {0};
    for (const char *next = word; *next;) {
        size_t size = fill_in(&argument, next, "{in}", &invocation->in, folder, name) +
                      fill_in(&argument, next, "{out}", &invocation->out, folder, name);
        if (size == 0) {
            size = strncmp(next, "${", 2) == 0 ? 2 : 1; /* ${in} is a variable of a shell's. */
            buffer_add(&argument, next, size);
        }
        next += size;
    }
    return buffer_text(&argument);
}

/* Takes over `entry`, which replaces an earlier one of its name. */
static void set_variable(char **environment, char *entry)
{
    while (*environment && strncmp(*environment, entry, strcspn(entry, "=") + 1) != 0)
        environment++;
    free(*environment);
    *environment = entry;
}

static char **make_list(const struct words *words, size_t more)
{
    return memory_zeroed((argz_count(words->data, words->size) + more + 1) * sizeof(char *));
}

struct invocation invocation_make(const struct program *program, const struct scratch *scratch,
                                  const char *job_name)
{
    const char *home = scratch->paths[SCRATCH_HOME];
    const char *const variables[][2] = {{"PATH", "/usr/local/bin:/usr/bin:/bin"},
                                        {"LANG", "C.UTF-8"},
                                        {"HOME", home},
                                        {"TMPDIR", home},
                                        {"SPOOLD_JOB", job_name}};
    struct invocation invocation = {.arguments = make_list(&program->command, 0),
                                    .environment = make_list(&program->env, COUNT_OF(variables))};
    char **argument = invocation.arguments;
    words_each (word, &program->command)
        *argument++ = make_argument(&invocation, word, scratch->paths[SCRATCH_FILES], job_name);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        invocation.environment[i] = memory_format("%s=%s", variables[i][0], variables[i][1]);
    words_each (entry, &program->env)
        set_variable(invocation.environment, memory_string(entry));
    return invocation;
}

static void free_list(char **list)
{
    for (char **item = list; *item; item++)
        free(*item);
    free(list);
}

void invocation_free(struct invocation *invocation)
{
    free_list(invocation->arguments);
    free_list(invocation->environment);
    free(invocation->in);
    free(invocation->out);
}
