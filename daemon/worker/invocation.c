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

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Notes which of the two paths the word uses. */
static char *make_argument(struct invocation *invocation, const char *word)
{
    struct buffer argument = {0};
    while (*word) {
        if (starts_with(word, "{in}")) {
            buffer_add_text(&argument, invocation->in);
            invocation->uses_in = true;
            word += strlen("{in}");
        } else if (starts_with(word, "{out}")) {
            buffer_add_text(&argument, invocation->out);
            invocation->uses_out = true;
            word += strlen("{out}");
        } else {
            size_t size = starts_with(word, "${") ? 2 : 1; /* ${in} is a variable of a shell's. */
            buffer_add(&argument, word, size);
            word += size;
        }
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
    const char *home = scratch->paths[SCRATCH_HOME], *files = scratch->paths[SCRATCH_FILES];
    const char *const variables[][2] = {{"PATH", "/usr/local/bin:/usr/bin:/bin"},
                                        {"LANG", "C.UTF-8"},
                                        {"HOME", home},
                                        {"TMPDIR", home},
                                        {"SPOOLD_JOB", job_name}};
    struct invocation invocation = {
        .arguments = make_list(&program->command, 0),
        .environment = make_list(&program->env, COUNT_OF(variables)),
        .in = memory_format("%s/input%s", files, extension(job_name)),
        .out = memory_format("%s/output%s", files, extension(job_name)),
    };
    char **argument = invocation.arguments;
    words_each (word, &program->command)
        *argument++ = make_argument(&invocation, word);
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
