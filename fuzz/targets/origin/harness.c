/* Any bytes as a plugin's file. Nothing changes but a whole $ORIGIN. */
#include "catalog/origin.h"
#include "harness/choices.h"
#include "harness/promise.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_EXACT(image, data, size);
    origin_make_relative(image.data, size);
    for (size_t at = 0; at < size; at++) {
        if ((uint8_t)image.data[at] == data[at])
            continue;
        const char *word = at + 1 < size && data[at + 1] == '{' ? "${ORIGIN}" : "$ORIGIN";
        size_t length = strlen(word);
        PROMISE(length < size - at && memcmp(data + at, word, length) == 0, "byte %zu was changed",
                at);
        PROMISE(memcmp(image.data + at, "././././.", length) == 0, "$ORIGIN became another path");
        at += length - 1;
    }
    return 0;
}
