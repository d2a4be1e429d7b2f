/* A program's command line. Its words are those that the C library's own shell parser finds, and
 * they read back from the line that `spoolctl solvers` shows. */
#include "base/buffer.h"
#include "base/words.h"
#include "harness/promise.h"

#include <string.h>
#include <wordexp.h>

static void compare_with_libc(const char *line, const struct words *words)
{
    wordexp_t found;
    /* These would be expanded, or are a comment, which wordexp() does not know. It also takes empty
     * quotes at the start of a word for a word of their own. */
    if (strpbrk(line, "$`*?[~#") || strstr(line, "\\\n") || strstr(line, "''") ||
        strstr(line, "\"\"") || wordexp(line, &found, WRDE_NOCMD) != 0)
        return;
    size_t count = 0;
    words_each (word, words) {
        PROMISE(count < found.we_wordc && strcmp(word, found.we_wordv[count]) == 0,
                "word %zu is not the shell's", count);
        count++;
    }
    PROMISE(count == found.we_wordc, "a word is missing");
    wordfree(&found);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_BUFFER(line);
    SCOPED_BUFFER(shown);
    struct words words = {0}, again = {0};
    struct problem problem;
    buffer_add(&line, data, size);
    if (!words_split(&words, buffer_text(&line), &problem))
        return 0;
    compare_with_libc(buffer_text(&line), &words);

    words_join(&words, &shown);
    PROMISE(words_split(&again, buffer_text(&shown), &problem), "%s", problem.text);
    PROMISE(again.size == words.size && memcmp(again.data, words.data, words.size) == 0,
            "the words do not read back as they are shown");
    return 0;
}
