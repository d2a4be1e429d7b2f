#include "rules.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MAX_RULES 8

struct rule {
    const char *action, *calls, *path;
    long first, last, number;
    atomic_long count;
};

/* A replaced function has nowhere else to keep them. */
static struct rule rules[MAX_RULES];
static size_t rule_count;
static _Thread_local bool consulting;

__attribute__((constructor)) static void read_rules(void)
{
    static char text[PATH_MAX];
    const char *given = getenv("FAULTS");
    snprintf(text, sizeof text, "%s", given ? given : "");
    for (char *rest = text, *line;
         rule_count < MAX_RULES && (line = strtok_r(rest, "\n", &rest));) {
        struct rule *rule = &rules[rule_count];
        rule->action = strsep(&line, " ");
        rule->calls = strsep(&line, " ");
        rule->path = strsep(&line, " ");
        if (!line)
            abort();
        rule->first = strtol(line, &line, 10);
        rule->last = strtol(line, &line, 10);
        rule->number = strtol(line, &line, 10);
        rule_count++;
    }
}

static bool names_call(const struct rule *rule, const char *call)
{
    char item[32];
    snprintf(item, sizeof item, ",%s,", call);
    return strcmp(rule->calls, "*") == 0 || strstr(rule->calls, item);
}

static void find_path(char path[PATH_MAX], int fd, const char *entry)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t size = fd < 0 ? 0 : readlink(link, path, PATH_MAX / 2);
    size = size < 0 ? 0 : size;
    snprintf(path + size, PATH_MAX / 2, "%s%s", size > 0 && entry ? "/" : "", entry ? entry : "");
}

static void act(const struct rule *rule, struct fate *fate)
{
    if (strcmp(rule->action, "kill") == 0) {
        raise(SIGKILL);
    } else if (strcmp(rule->action, "delay") == 0) {
        nanosleep(&(struct timespec){rule->number / 1000, rule->number % 1000 * 1000000}, NULL);
    } else {
        fate->called = strcmp(rule->action, "belie") == 0;
        fate->error = strcmp(rule->action, "skip") == 0 ? 0 : (int)rule->number;
    }
}

struct fate rules_consult(const char *call, int fd, const char *entry)
{
    struct fate fate = {.called = true};
    if (consulting)
        return fate;
    consulting = true;
    int saved = errno;
    for (struct rule *rule = rules; rule < rules + rule_count; rule++) {
        char path[PATH_MAX];
        if (!names_call(rule, call))
            continue;
        find_path(path, fd, entry);
        long count = fnmatch(rule->path, path, 0) == 0 ? ++rule->count : 0;
        if (count >= rule->first && count <= rule->last) {
            dprintf(STDERR_FILENO, "fault: %s %s %s\n", rule->action, call, path);
            act(rule, &fate);
        }
    }
    errno = saved;
    consulting = false;
    return fate;
}
