#include "cluster/url.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_PORT 4222
#define DIGITS "0123456789"
#define NAME_BYTES DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"

static bool skip(const char **text, const char *prefix)
{
    bool found = strncasecmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool parse_host(struct url *url, const char **text)
{
    bool bracketed = skip(text, "[");
    size_t size = strspn(*text, bracketed ? DIGITS "abcdefABCDEF:." : NAME_BYTES);
    if (size == 0 || size >= sizeof url->host)
        return false;
    memcpy(url->host, *text, size);
    *text += size;

    if (bracketed) {
        struct in6_addr address;
        if (!skip(text, "]") || inet_pton(AF_INET6, url->host, &address) != 1)
            return false;
        url->loopback = IN6_IS_ADDR_LOOPBACK(&address);
    } else {
        struct in_addr address;
        url->loopback = strcasecmp(url->host, "localhost") == 0 ||
                        (inet_pton(AF_INET, url->host, &address) == 1 &&
                         ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
    }
    return true;
}

static bool parse_port(struct url *url, const char **text)
{
    if (!skip(text, ":"))
        return true;
    size_t digits = strspn(*text, DIGITS);
    if (digits == 0 || digits > strlen("65535"))
        return false;
    for (url->port = 0; digits > 0; digits--)
        url->port = 10 * url->port + (unsigned)(*(*text)++ - '0');
    return url->port >= 1 && url->port <= UINT16_MAX;
}

bool url_parse(struct url *url, const char *text, struct problem *problem)
{
    if (strchr(text, '@'))
        return problem_set(problem, "it must hold no user, password or token; put the secret in a "
                                    "file, and name that in 'token_file' or 'credentials_file'");
    *url = (struct url){.port = DEFAULT_PORT, .tls = skip(&text, "tls://")};
    if ((url->tls || skip(&text, "nats://")) && parse_host(url, &text) && parse_port(url, &text) &&
        (text[0] == '\0' || strcmp(text, "/") == 0))
        return true;
    return problem_set(problem, "expected one nats://HOST:PORT or tls://HOST:PORT");
}

struct url_text url_show(const struct url *url)
{
    struct url_text shown;
    bool bracketed = strchr(url->host, ':');
    snprintf(shown.text, sizeof shown.text, "%s://%s%s%s:%u", url->tls ? "tls" : "nats",
             bracketed ? "[" : "", url->host, bracketed ? "]" : "", url->port);
    return shown;
}
