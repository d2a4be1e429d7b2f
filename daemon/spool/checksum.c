#include "spool/checksum.h"

#include "base/buffer.h"
#include "base/io.h"
#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <nettle/base16.h>
#include <nettle/md5.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <string.h>

struct checksum {
    const struct nettle_hash *hash;
    union {
        struct md5_ctx md5;
        struct sha1_ctx sha1;
        struct sha256_ctx sha256; /* SHA-224 too. */
        struct sha512_ctx sha512; /* SHA-384 too. */
    } context;
    uint64_t offset;
    char digest[2 * SHA512_DIGEST_SIZE + 1];
};

struct checksum *checksum_new(const char *ending)
{
    static const struct nettle_hash *const hashes[] = {
        &nettle_md5, &nettle_sha1, &nettle_sha224, &nettle_sha256, &nettle_sha384, &nettle_sha512};
    for (size_t i = 0; i < COUNT_OF(hashes); i++) {
        size_t size = strlen(hashes[i]->name);
        if (ending[0] != '.' || strncasecmp(ending + 1, hashes[i]->name, size) != 0 ||
            isdigit((unsigned char)ending[1 + size]))
            continue;
        struct checksum *checksum = memory_zeroed(sizeof *checksum);
        checksum->hash = hashes[i];
        checksum->hash->init(&checksum->context);
        return checksum;
    }
    return NULL;
}

int checksum_continue(struct checksum *checksum, int fd, uint64_t size)
{
    uint8_t chunk[64 << 10];
    uint64_t end =
        size - checksum->offset > CHECKSUM_SLICE ? checksum->offset + CHECKSUM_SLICE : size;
    while (checksum->offset < end) {
        uint64_t left = end - checksum->offset;
        ssize_t got = io_read_at(fd, chunk, left < sizeof chunk ? (size_t)left : sizeof chunk,
                                 (off_t)checksum->offset);
        if (got <= 0)
            return got < 0 ? (int)got : -ESTALE;
        checksum->hash->update(&checksum->context, (size_t)got, chunk);
        checksum->offset += (uint64_t)got;
    }
    if (end == size && !checksum->digest[0]) {
        checksum->hash->digest(&checksum->context, checksum->hash->digest_size, chunk);
        base16_encode_update(checksum->digest, checksum->hash->digest_size, chunk);
    }
    return 0;
}

const char *checksum_digest(const struct checksum *checksum)
{
    return checksum->digest[0] ? checksum->digest : NULL;
}

/* The text. Tools differ in what they put around a digest, so it is any word of the right number of
 * hexadecimal digits:
 *
 *     DIGEST  NAME                   sha256sum
 *     SHA256 (NAME) = DIGEST         sha256sum --tag, BSD, openssl
 *     SHA256   DIGEST   C:\NAME      Get-FileHash, often in UTF-16
 *     DIGEST                         certutil, between two lines of prose */

#define HEX "0123456789abcdefABCDEF"

static void remove_all(char *text, size_t size, char unwanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < size; i++)
        if (text[i] != unwanted)
            text[kept++] = text[i];
    memset(text + kept, 0, size - kept);
}

/* An older certutil puts a blank after each byte. */
static bool is_spaced_out(const char *line)
{
    return strspn(line, HEX) == 2 && strspn(line, HEX " ") == strlen(line);
}

static enum checksum_verdict compare_line(const char *line, const char *digest)
{
    enum checksum_verdict verdict = CHECKSUM_ABSENT;
    for (size_t size; *(line += strcspn(line, HEX)); line += size) {
        size = strspn(line, HEX);
        if (size == strlen(digest) && strncasecmp(line, digest, size) == 0)
            return CHECKSUM_MATCHES;
        if (size == strlen(digest))
            verdict = CHECKSUM_DIFFERS;
    }
    return verdict;
}

static bool is_about(const char *line, const char *name)
{
    size_t size = strlen(name);
    for (const char *at = line; size > 0 && (at = strstr(at, name)); at++)
        if ((at == line || strchr(" \t*(/\\\"", at[-1])) && strchr(" \t)\"", at[size]))
            return true;
    return strspn(line, HEX) == strlen(line);
}

/* Returns false unless the text is UTF-16 with a byte order mark, as PowerShell writes it. */
static bool convert_utf16(struct buffer *utf8, char *text, size_t size)
{
    if (size < 2 || (memcmp(text, "\xff\xfe", 2) != 0 && memcmp(text, "\xfe\xff", 2) != 0))
        return false;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    size_t room = 2 * size;
    char *end = buffer_room(utf8, room);
    bool converted = iconv(converter, &text, &size, &end, &room) != (size_t)-1;
    iconv_close(converter);
    utf8->size = (size_t)(end - utf8->data);
    return converted;
}

enum checksum_verdict checksum_compare(char *text, size_t size, const char *name,
                                       const char *digest)
{
    enum checksum_verdict last = CHECKSUM_ABSENT, own = CHECKSUM_ABSENT;
    size_t digests = 0;
    SCOPED_BUFFER(utf8);
    if (convert_utf16(&utf8, text, size)) {
        text = buffer_text(&utf8);
        size = utf8.size;
    }
    text[size] = '\0';
    remove_all(text, size, '\0'); /* This keeps the ASCII of any other UTF-16. */
    for (char *line; (line = strsep(&text, "\r\n"));) {
        if (is_spaced_out(line))
            remove_all(line, strlen(line), ' ');
        enum checksum_verdict verdict = compare_line(line, digest);
        if (verdict == CHECKSUM_ABSENT)
            continue;
        digests++;
        last = verdict;
        if (verdict > own && is_about(line, name))
            own = verdict;
    }
    return digests == 1 ? last : own;
}
