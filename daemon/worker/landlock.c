#include "worker/landlock.h"

#include "base/io.h"
#include "base/memory.h"
#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/landlock.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RIGHT(name) LANDLOCK_ACCESS_FS_##name
#define RIGHTS_OF_ABI_1 (RIGHT(REFER) - 1)
#define OF_A_FILE (RIGHT(EXECUTE) | RIGHT(READ_FILE) | RIGHT(WRITE_FILE))
#define READING (RIGHT(EXECUTE) | RIGHT(READ_FILE) | RIGHT(READ_DIR))
#define WRITING (~(RIGHT(MAKE_CHAR) | RIGHT(MAKE_BLOCK) | RIGHT(MAKE_SOCK)))

/* Some libraries give an empty answer, and no error, when they cannot read their data. The settings
 * in /etc are named one by one, since others there hold secrets. docs/sandbox.md lists them too. */
static const struct {
    uint64_t rights;
    const char *pattern;
} system_paths[] = {
    {READING, "{,/usr,/usr/local}/{bin,sbin,lib,lib32,lib64,libexec,share,include,games}"},
    {READING, "/etc/{ld.so.cache,localtime,timezone,locale.alias,nsswitch.conf,magic,mime.types,"
              "papersize,fonts,ghostscript,groff,texmf,xml,sgml,perl,R,libreoffice,gnutls/config,"
              "gcrypt,ssl/openssl.cnf,ssl/certs,ImageMagick-{6,7},python3*,java-*,services,"
              "protocols,X11/rgb.txt,matplotlibrc}"},
    {READING, "/var/{cache/fontconfig,lib/ghostscript,lib/texmf,lib/xml-core,lib/sgml-base,"
              "lib/aspell,lib/libreoffice}"},
    {READING, "{/sys/devices/system/{cpu,node},/proc/{cpuinfo,meminfo},/dev/{random,urandom}}"},
    {RIGHT(READ_FILE) | RIGHT(WRITE_FILE), "/dev/{null,zero,full}"},
};

struct rules {
    int ruleset;
    uint64_t handled;
    struct words hidden; /* Real paths. */
    const char *scratch;
    int error; /* The first. */
};

static void add_rule(struct rules *rules, int fd, uint64_t rights)
{
    struct landlock_path_beneath_attr rule = {rights & rules->handled, fd};
    /* EBADFD is for what Landlock does not govern, such as a file in memory. */
    if (syscall(SYS_landlock_add_rule, rules->ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0 &&
        errno != EBADFD && !rules->error)
        rules->error = errno;
}

static bool is_hidden(const struct rules *rules, const char *path)
{
    words_each (hidden, &rules->hidden)
        if (path_is_within(path, hidden))
            return true;
    return strstr(path, "/" SCRATCH_PREFIX) != NULL;
}

/* A rule holds for all below a folder, and none can take a right away. So a folder with something
 * hidden in it gets a rule for each of its other entries, as they are now. */
static void allow(struct rules *rules, const char *path, uint64_t rights)
{
    SCOPED_FD fd = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || S_ISLNK(status.st_mode) || is_hidden(rules, path))
        return;
    bool whole = !path_is_within(rules->scratch, path), listable = whole;
    words_each (hidden, &rules->hidden) {
        struct stat secret;
        if (path_is_within(hidden, path)) {
            whole = false;
            listable &= stat(hidden, &secret) == 0 && !S_ISDIR(secret.st_mode);
        }
    }
    if (whole) {
        add_rule(rules, fd, S_ISDIR(status.st_mode) ? rights : rights & OF_A_FILE);
        return;
    }
    if (listable)
        add_rule(rules, fd, RIGHT(READ_DIR));
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        char *below = memory_format("%s/%s", path[1] ? path : "", entry->d_name);
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            allow(rules, below, rights);
        free(below);
    }
    if (folder)
        closedir(folder);
}

static void allow_system(struct rules *rules)
{
    for (size_t i = 0; i < COUNT_OF(system_paths); i++) {
        glob_t found = {0};
        glob(system_paths[i].pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found);
        char real[PATH_MAX];
        for (size_t k = 0; k < found.gl_pathc; k++)
            if (realpath(found.gl_pathv[k], real))
                allow(rules, real, system_paths[i].rights);
        globfree(&found);
    }
}

bool landlock_prepare(int *ruleset, int code, const struct words *readable,
                      const struct words *hidden, const struct scratch *scratch,
                      struct problem *problem)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    *ruleset = -1;
    if (abi < 1)
        return true;
    struct rules rules = {.handled = abi > 1 ? RIGHTS_OF_ABI_1 | RIGHT(REFER) : RIGHTS_OF_ABI_1,
                          .scratch = scratch->path};
    const struct landlock_ruleset_attr handled = {.handled_access_fs = rules.handled};
    rules.ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if ((*ruleset = rules.ruleset) < 0)
        return problem_set(problem, "Landlock failed: %s", strerror(errno));

    char real[PATH_MAX];
    words_each (path, hidden)
        if (!words_add(&rules.hidden, realpath(path, real) ? real : path, problem))
            return false;
    words_each (path, readable) {
        if (!realpath(path, real))
            return problem_set(problem, "%s: %s", path, strerror(errno));
        if (is_hidden(&rules, real))
            return problem_set(problem,
                               "%s: no solver may read the spool, the settings or a secret", path);
        allow(&rules, real, READING);
    }
    allow_system(&rules);
    if (code >= 0)
        add_rule(&rules, code, RIGHT(READ_FILE));
    for (size_t i = 0; i < scratch->count; i++)
        add_rule(&rules, scratch->folders[i], WRITING);
    return !rules.error || problem_set(problem, "Landlock failed: %s", strerror(rules.error));
}

static uint64_t version_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    return status.st_ino + (uint64_t)status.st_ctim.tv_sec * 1000000000 +
           (uint64_t)status.st_ctim.tv_nsec;
}

uint64_t landlock_version(const struct words *readable)
{
    uint64_t version = version_of("/etc");
    words_each (path, readable)
        version += version_of(path);
    return version;
}
