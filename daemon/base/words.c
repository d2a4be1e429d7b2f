#include "base/words.h"

#include "base/buffer.h"

#include <string.h>

#define BLANKS " \t\n"
#define OPERATORS "|&;<>"

bool words_add(struct words *words, const char *word, struct problem *problem)
{
    size_t size = strlen(word) + 1;
    if (size > sizeof words->data - words->size)
        return problem_set(problem, "the words take more than %zu bytes", sizeof words->data);
    memcpy(words->data + words->size, word, size);
    words->size += size;
    return true;
}

/* Returns what follows the word, or NULL. */
static const char *read_word(const char *next, struct buffer *word, struct problem *problem)
{
    char quote = 0;
    for (; *next && (quote || !strchr(BLANKS, *next)); next++) {
        if (*next == quote) {
            quote = 0;
        } else if (!quote && (*next == '\'' || *next == '"')) {
            quote = *next;
        } else if (!quote && *next == '\\' && !next[1]) {
            problem_set(problem, "the line ends in a backslash, and cannot be continued");
            return NULL;
        } else {
            if (*next == '\\' && next[1] && (!quote || (quote == '"' && strchr("$`\"\\", next[1]))))
                next++;
            buffer_add(word, next, 1);
        }
    }
    if (quote)
        problem_set(problem, "a %c is never closed", quote);
    return quote ? NULL : next;
}

bool words_split(struct words *words, const char *line, struct problem *problem)
{
    while (*(line += strspn(line, BLANKS)) && *line != '#') {
        const char *sign = line + (strncmp(line, "2>", 2) == 0);
        if (strchr(OPERATORS, *sign))
            return problem_set(problem,
                               "no shell runs this line, so '%c' does nothing; quote it, or write "
                               "/bin/bash -c '...'",
                               *sign);
        if (strncmp(line, "\u201c", 3) == 0 || strncmp(line, "\u2018", 3) == 0)
            return problem_set(problem, "found a typographic quotation mark; type ' or \"");
        SCOPED_BUFFER(word);
        line = read_word(line, &word, problem);
        if (!line || !words_add(words, buffer_text(&word), problem))
            return false;
    }
    return !*line || strchr(BLANKS, line[1]) ||
           problem_set(
               problem,
               "quote a word that starts with '#', or put a blank after the '#' of a comment");
}

void words_join(const struct words *words, struct buffer *to)
{
    words_each (word, words) {
        bool plain = *word > 0 && *word < 0x7f && !strpbrk(word, BLANKS OPERATORS "'\"\\#$`*?()");
        buffer_format(to, "%s%s", word == words->data ? "" : " ", plain ? "" : "'");
        for (const char *next = word; *next; next++)
            buffer_format(to, *next == '\'' ? "'\\%c'" : "%c", *next);
        buffer_add_text(to, plain ? "" : "'");
    }
}
