/* The text of a marker that should hold a digest. */
#include "base/buffer.h"
#include "harness/promise.h"
#include "spool/checksum.h"

#include <ctype.h>
#include <string.h>

/* Of "abc", and of nothing. */
#define DIGEST "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
#define OTHER "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

static enum checksum_verdict compare(const uint8_t *data, size_t size, const char *more)
{
    SCOPED_BUFFER(text);
    buffer_add(&text, data, size);
    bool little = size >= 2 && memcmp(data, "\xff\xfe", 2) == 0;
    bool big = size >= 2 && memcmp(data, "\xfe\xff", 2) == 0;
    buffer_add(&text, "", little || big ? size % 2 : 0);
    for (; *more; more++) /* In the encoding of what it follows. */
        buffer_add(&text, (char[]){0, *more, 0} + !big, little || big ? 2 : 1);
    char *bytes = buffer_text(&text);
    return checksum_compare(bytes, text.size, "x.csv", DIGEST);
}

static bool spells_digest(const uint8_t *data, size_t size)
{
    SCOPED_BUFFER(text);
    for (size_t i = 0; i < size; i++)
        if (data[i] != '\0' && data[i] != ' ')
            buffer_add(&text, &(char){(char)tolower(data[i])}, 1);
    return strstr(buffer_text(&text), DIGEST);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    PROMISE(compare(data, size, "\n" DIGEST "  x.csv\n") == CHECKSUM_MATCHES,
            "other lines hide the file's own");
    if (spells_digest(data, size))
        return 0;
    PROMISE(compare(data, size, "") != CHECKSUM_MATCHES, "a marker without the digest matches");
    PROMISE(compare(data, size, "\n" OTHER "  x.csv\n" DIGEST "  y.csv\n") == CHECKSUM_DIFFERS,
            "another file's digest is taken for this one's");
    return 0;
}
