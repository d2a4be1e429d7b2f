#include "cluster/access.h"

#include "base/io.h"
#include "base/memory.h"
#include "cluster/connection.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define FILE_ROW(key)                                                              \
    {                                                                              \
#key, offsetof(struct cluster_settings, key), offsetof(struct access, key) \
    }

static const struct {
    const char *key;
    size_t setting, path;
} files[] = {FILE_ROW(token_file), FILE_ROW(credentials_file), FILE_ROW(ca_file),
             FILE_ROW(certificate_file), FILE_ROW(key_file)};

static const char *setting_of(const struct cluster_settings *cluster, size_t file)
{
    return *(char *const *)(const void *)((const char *)cluster + files[file].setting);
}

/* The problem leaves the path out, since a secret may have been written in its place. */
static ssize_t read_start(const char *key, const char *path, char *to, size_t room,
                          struct problem *problem)
{
    SCOPED_FD file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    ssize_t size = file < 0 ? -errno : io_read_at(file, to, room, 0);
    if (size <= 0)
        problem_set(problem, "cannot read the file that '%s' names: %s", key,
                    size == 0 ? "it is empty" : strerror((int)-size));
    return size;
}

bool access_read_token(const struct access *access, struct token *token, struct problem *problem)
{
    char *text = token->text;
    ssize_t count = read_start("token_file", access->token_file, text, sizeof token->text, problem);
    if (count <= 0)
        return false;
    if ((size_t)count == sizeof token->text)
        return problem_set(problem, "the file that 'token_file' names is too long for a token");
    text[count] = '\0';

    const char *start = text + (strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
    start += strspn(start, BLANKS);
    /* libnats puts the token between quotes as it is. */
    const char *end = start;
    while (isgraph((unsigned char)*end) && *end != '"' && *end != '\\')
        end++;
    if (end == start || end + strspn(end, BLANKS) != text + count)
        return problem_set(problem, "the file that 'token_file' names must hold one word of ASCII, "
                                    "with no double quote or backslash");
    memmove(text, start, (size_t)(end - start));
    text[end - start] = '\0';
    return true;
}

static bool check_rules(struct url *url, const struct cluster_settings *cluster,
                        struct problem *problem)
{
    if (!cluster->url)
        return problem_set(problem, "it needs a line 'url = nats://HOST:PORT'");
    if (!url_parse(url, cluster->url, problem))
        return problem_prefix(problem, "url");
    if (!cluster->token_file == !cluster->credentials_file)
        return problem_set(problem, "it needs either 'token_file' or 'credentials_file', since "
                                    "whoever can use the broker can read and answer every job");
    if (!cluster->certificate_file != !cluster->key_file)
        return problem_set(problem, "'certificate_file' and 'key_file' go together");
    url->tls |= cluster->ca_file || cluster->certificate_file;
    if (!url->tls && !url->loopback)
        return problem_set(problem, "a broker that is not on loopback needs TLS; begin 'url' with "
                                    "tls://, and name a private authority in 'ca_file'");
    /* Or a resolver could send the secret elsewhere, in the clear. */
    if (!url->tls && strcasecmp(url->host, "localhost") == 0)
        snprintf(url->host, sizeof url->host, "127.0.0.1");
    return true;
}

static bool take_files(struct access *access, const struct cluster_settings *cluster,
                       struct problem *problem)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = setting_of(cluster, i);
        if (!path)
            continue;
        if (read_start(files[i].key, path, &(char){0}, 1, problem) <= 0)
            return false;
        snprintf((char *)access + files[i].path, PATH_MAX, "%s", path);
    }
    struct token token;
    bool fine = !cluster->token_file || access_read_token(access, &token, problem);
    explicit_bzero(&token, sizeof token);
    return fine;
}

bool access_make(struct access *access, const struct settings *settings, bool joining,
                 struct problem *problem)
{
    const struct cluster_settings *cluster = &settings->cluster;
    *access = (struct access){0};
    bool wanted = cluster->url;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        wanted |= setting_of(cluster, i) != NULL;
    if (joining && !wanted)
        return connection_supported(problem) &&
               problem_set(problem, "--join needs --config FILE, with a [cluster] section");
    if (joining && settings->workers == 0)
        return problem_set(problem, "%s: a machine that joins needs 'workers' to be 1 or more",
                           settings->file);
    if (!wanted)
        return settings->workers > 0 ||
               problem_set(problem, "%s: 'workers = 0' needs a [cluster] to do the solving",
                           settings->file);
    return (connection_supported(problem) && check_rules(&access->url, cluster, problem) &&
            take_files(access, cluster, problem)) ||
           problem_prefix(problem, "%s: [cluster]", settings->file);
}

bool access_equal(const struct access *a, const struct access *b)
{
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (strcmp((const char *)a + files[i].path, (const char *)b + files[i].path) != 0)
            return false;
    return strcmp(url_show(&a->url).text, url_show(&b->url).text) == 0;
}
