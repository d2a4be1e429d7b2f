#include "settings/programs.h"

#include "settings/syntax.h"

#include <string.h>

static bool check_path(const char *path, struct problem *problem)
{
    return path[0] == '/' ||
           problem_set(problem, "'%s' is no absolute path; write it in full, from /", path);
}

static bool check_variable(const char *entry, struct problem *problem)
{
    return (entry[0] != '=' && strchr(entry, '=')) ||
           problem_set(problem, "expected KEY=VALUE, found '%s'; quote a value with blanks", entry);
}

static bool set_words(struct program *program, struct words *words, const char *value,
                      struct problem *problem)
{
    if (!syntax_check_visible(value, strlen(value), problem) || !words_split(words, value, problem))
        return false;
    if (words == &program->command)
        return words->size > 0 ? check_path(words->data, problem)
                               : problem_set(problem, "expected a program, found nothing");
    words_each (word, words)
        if (!(words == &program->env ? check_variable : check_path)(word, problem))
            return false;
    return true;
}

bool programs_set(struct program *program, const char *key, const char *value,
                  struct problem *problem)
{
    struct words *words = strcmp(key, "command") == 0 ? &program->command
                          : strcmp(key, "read") == 0  ? &program->read
                          : strcmp(key, "env") == 0   ? &program->env
                                                      : NULL;
    if (!words)
        return problem_set(problem,
                           "unknown key '%s': a solver has command, read and env, and its limits "
                           "go in [queue NAME]",
                           key);
    return set_words(program, words, value, problem) || problem_prefix(problem, "%s", key);
}
