#include "cluster/access.h"

#include "base/io.h"
#include "cluster/connection.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define TAKE_FILE(key) take_file(#key, cluster->key, access->key, problem)
#define URL_PATTERN "^(nats|tls)://(\\[([0-9a-f:.]+)]|([0-9a-z._-]+))(:([0-9]{1,5}))?/?$"
enum { IPV6 = 3, NAME, PORT = 6, GROUPS };

bool url_parse(struct url *url, const char *text, bool tls, struct problem *problem)
{
    if (strchr(text, '@'))
        return problem_set(problem, "it must hold no user, password or token; put the secret in a "
                                    "file, and name that in 'token_file' or 'credentials_file'");
    regex_t pattern;
    regmatch_t at[GROUPS] = {0};
    if (regcomp(&pattern, URL_PATTERN, REG_EXTENDED | REG_ICASE) != 0)
        return problem_set(problem, "out of memory");
    bool matches = regexec(&pattern, text, GROUPS, at, 0) == 0, ipv6 = at[IPV6].rm_so > 0;
    regfree(&pattern);
    regmatch_t host = at[ipv6 ? IPV6 : NAME];
    long port = at[PORT].rm_so > 0 ? strtol(text + at[PORT].rm_so, NULL, 10) : 4222;
    *url = (struct url){.tls = tls || strncasecmp(text, "tls", 3) == 0};
    int size =
        snprintf(url->host, sizeof url->host, "%.*s", host.rm_eo - host.rm_so, text + host.rm_so);
    /* Or a resolver could send the secret elsewhere, in the clear. */
    if (!url->tls && strcasecmp(url->host, "localhost") == 0)
        stpcpy(url->host, "127.0.0.1");
    struct in6_addr address;
    bool numeric = inet_pton(ipv6 ? AF_INET6 : AF_INET, url->host, &address) == 1;
    if (!matches || size >= (int)sizeof url->host || port < 1 || port > 65535 || (ipv6 && !numeric))
        return problem_set(problem, "expected nats://HOST:PORT or tls://HOST:PORT");
    url->loopback = numeric && (ipv6 ? IN6_IS_ADDR_LOOPBACK(&address) : address.s6_addr[0] == 127);
    snprintf(url->text, sizeof url->text, ipv6 ? "%s://[%s]:%ld" : "%s://%s:%ld",
             url->tls ? "tls" : "nats", url->host, port);
    return true;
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

bool access_read_token(const struct access *access, char *token, struct problem *problem)
{
    ssize_t count = read_start("token_file", access->token_file, token, ACCESS_TOKEN_SIZE, problem);
    if (count <= 0)
        return false;
    if (count == ACCESS_TOKEN_SIZE)
        return problem_set(problem, "the file that 'token_file' names is too long for a token");
    token[count] = '\0';

    const char *start = token + (strncmp(token, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
    start += strspn(start, BLANKS);
    /* libnats puts the token between quotes as it is. */
    const char *end = start;
    while (isgraph((unsigned char)*end) && *end != '"' && *end != '\\')
        end++;
    if (end == start || end + strspn(end, BLANKS) != token + count)
        return problem_set(problem, "the file that 'token_file' names must hold one word of ASCII, "
                                    "with no double quote or backslash");
    memmove(token, start, (size_t)(end - start));
    token[end - start] = '\0';
    return true;
}

static bool add_url(struct access *access, const char *text, bool tls, struct problem *problem)
{
    if (access->url_count == ACCESS_MAX_URLS)
        return problem_set(problem, "url: it takes at most %d addresses", ACCESS_MAX_URLS);
    struct url *url = &access->urls[access->url_count++];
    if (!url_parse(url, text, tls, problem))
        return problem_prefix(problem, "url");
    return url->tls || url->loopback ||
           problem_set(problem, "a broker that is not on loopback needs TLS; begin 'url' with "
                                "tls://, and name a private authority in 'ca_file'");
}

static bool take_file(const char *key, const char *path, char *to, struct problem *problem)
{
    snprintf(to, PATH_MAX, "%s", path ? path : "");
    return !path || read_start(key, path, &(char){0}, 1, problem) > 0;
}

static bool take_section(struct access *access, const struct cluster_settings *cluster,
                         struct problem *problem)
{
    SCOPED_BUFFER(urls);
    buffer_add_text(&urls, cluster->url ? cluster->url : "");
    for (char *rest = buffer_text(&urls), *text; (text = strsep(&rest, BLANKS));)
        if (text[0] && !add_url(access, text, cluster->ca_file || cluster->key_file, problem))
            return false;
    if (access->url_count == 0)
        return problem_set(problem, "it needs a line 'url = nats://HOST:PORT'");
    if (!cluster->token_file == !cluster->credentials_file)
        return problem_set(problem, "it needs either 'token_file' or 'credentials_file', since "
                                    "whoever can use the broker can read and answer every job");
    if (!cluster->certificate_file != !cluster->key_file)
        return problem_set(problem, "'certificate_file' and 'key_file' go together");
    char token[ACCESS_TOKEN_SIZE];
    bool fine = TAKE_FILE(token_file) && TAKE_FILE(credentials_file) && TAKE_FILE(ca_file) &&
                TAKE_FILE(certificate_file) && TAKE_FILE(key_file) &&
                (!cluster->token_file || access_read_token(access, token, problem));
    explicit_bzero(token, sizeof token);
    return fine;
}

bool access_make(struct access *access, const struct settings *settings, bool joining,
                 struct problem *problem)
{
    const struct cluster_settings *cluster = &settings->cluster;
    *access = (struct access){.lease = cluster->lease};
    bool wanted = cluster->url || cluster->token_file || cluster->credentials_file ||
                  cluster->ca_file || cluster->certificate_file || cluster->key_file;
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
    return (connection_supported(problem) && take_section(access, cluster, problem)) ||
           problem_prefix(problem, "%s: [cluster]", settings->file);
}
