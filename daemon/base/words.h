/* A short list of words, such as a command line. It is plain data, laid out as <argz.h> does: each
 * word is followed by a NUL. A zeroed list is empty and ready. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include "base/problem.h"

#include <argz.h>

#define WORDS_SIZE 8192

struct words {
    size_t size;
    char data[WORDS_SIZE];
};

#define words_each(word, words) \
    for (const char *(word) = NULL; ((word) = argz_next((words)->data, (words)->size, word));)

MUST_USE bool words_add(struct words *words, const char *word, struct problem *problem);

/* Adds the words of a line as a shell finds them, with its quotes, backslashes and comments.
 * Nothing is expanded, and a word that would be a pipe or a redirection is refused. */
MUST_USE bool words_split(struct words *words, const char *line, struct problem *problem);

/* Appends a line that words_split() would turn into these words. */
struct buffer;
void words_join(const struct words *words, struct buffer *to);

#endif
