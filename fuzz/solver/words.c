#include "solver/words.h"

struct words words_open(const struct buffer *clean, const char *gaps)
{
    return (struct words){clean->data, clean->data + clean->size, gaps};
}

static bool at_gap(const struct words *words, const char *at)
{
    for (const char *gap = words->gaps; at < words->end && *gap; gap++)
        if (*gap == *at)
            return true;
    return false;
}

bool words_ended(struct words *words)
{
    while (at_gap(words, words->at))
        words->at++;
    return words->at == words->end;
}

static bool take_to(struct words *words, const char *after)
{
    bool whole = after > words->at && (after == words->end || at_gap(words, after));
    if (whole)
        words->at = after;
    return whole;
}

bool words_take(struct words *words, const char *word)
{
    words_ended(words);
    const char *at = words->at;
    for (; at < words->end && *word && *at == *word; at++)
        word++;
    return !*word && take_to(words, at);
}

bool words_number(struct words *words, uint64_t max, uint64_t *number)
{
    words_ended(words);
    const char *at = words->at;
    for (*number = 0; at < words->end && *at >= '0' && *at <= '9' && *number <= max; at++)
        *number = 10 * *number + (uint64_t)(*at - '0');
    return *number <= max && take_to(words, at);
}

bool words_lines(struct words *words, size_t lines, size_t count)
{
    for (; lines > 0; lines--) {
        size_t found = 0;
        for (; words->at < words->end && *words->at != '\n'; words->at++)
            found +=
                !at_gap(words, words->at) && (words->at + 1 == words->end || words->at[1] == '\n' ||
                                              at_gap(words, words->at + 1));
        words->at += words->at < words->end;
        if (found != count)
            return false;
    }
    return true;
}
