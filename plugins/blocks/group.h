/* Reads a group of commands side by side, one in each word of a vector, for the two fast paths. */
#ifndef BLOCKS_GROUP_H
#define BLOCKS_GROUP_H

#include "blocks/reader.h"
#include "vector/tokens.h"

enum { VERB, BLOCK_A, PREPOSITION, BLOCK_B, COMMAND_TOKENS };

/* A keyword as it is gathered. */
#define KEYWORD_SIZE 4
#define KEYWORD(a, b, c, d) ((uint64_t)(a) << 24 | (b) << 16 | (c) << 8 | (d))

/* Where the tokens of some commands end. */
struct listing {
    const char *text;
    uint16_t ends[BLOCKS_BATCH * COMMAND_TOKENS + TOKENS_SLACK];
};

struct group {
    vector_words a, b;
    vector_words move, onto; /* Masks. */
    vector_words faults;     /* Not zero for a command that is left to the plain path. */
};

static inline vector_bytes group_gaps(vector_bytes bytes)
{
    static const vector_set gaps = {VECTOR_MEMBER(' '),  VECTOR_MEMBER('\t'), VECTOR_MEMBER('\n'),
                                    VECTOR_MEMBER('\r'), VECTOR_MEMBER(','),  VECTOR_MEMBER(';'),
                                    VECTOR_MEMBER('"')};
    return vector_among(bytes, gaps);
}

/* Lists the tokens of up to `room` commands, at most BLOCKS_BATCH, from the start of a token or
 * from a gap. Returns how many commands. */
static inline size_t group_list(struct listing *listing, const struct scanner *scanner, size_t room)
{
    const char *text = listing->text = scanner->at;
    size_t span = tokens_span(text, scanner->end), count = 0;
    if (scanner_offset(scanner) < WORD_SIZE) /* A gather looks so far back. */
        return 0;
    uint64_t in_token = 0; /* Whether the last window ended in one. */
    for (size_t window = 0; window < span && count < room * COMMAND_TOKENS; window += WINDOW_SIZE) {
        vector_bytes masks[WINDOW_VECTORS];
        for (size_t i = 0; i < WINDOW_VECTORS; i++)
            masks[i] = group_gaps(vector_load(text + window + i * VECTOR_SIZE));
        uint64_t gaps = vector_bits(masks);
        if (!gaps) /* No command has so long a token, and the next gap may be far away. */
            break;
        count = tokens_list(listing->ends, count, window, gaps & (~gaps << 1 | in_token));
        in_token = ~gaps >> 63;
    }
    return count / COMMAND_TOKENS < room ? count / COMMAND_TOKENS : room;
}

/* Gives the mask of the keyword `yes`, where the only other is `no`. The lowest bit in which they
 * differ tells which it can be, and only that one is compared. */
static inline vector_words group_keyword(vector_words words, uint64_t yes, uint64_t no,
                                         vector_words *faults)
{
    vector_words extent = tokens_extent(group_gaps((vector_bytes)words));
    vector_words difference = ((words | 0x2020202020202020) & extent) ^ no;
    vector_words is_yes = -(difference >> __builtin_ctzll(yes ^ no) & 1);
    *faults |= difference ^ (is_yes & (yes ^ no));
    return is_yes;
}

static inline vector_words group_block(vector_words words, uint64_t blocks, vector_words *faults)
{
    vector_words extent = tokens_extent(group_gaps((vector_bytes)words));
    vector_words block = tokens_number(words, extent);
    *faults |= ((vector_words)tokens_non_digits((vector_bytes)words) & extent) |
               tokens_overflow(extent) | (blocks - 1 - block) >> 63;
    return block;
}

static inline vector_words group_gather(const struct listing *listing, size_t first, size_t token)
{
    return vector_gather(listing->text, &listing->ends[first * COMMAND_TOKENS + token],
                         COMMAND_TOKENS);
}

/* Reads the listed commands from number `first` on. */
static inline struct group group_read(const struct listing *listing, size_t first, uint32_t blocks)
{
    struct group group = {.faults = {0}};
    group.move = group_keyword(group_gather(listing, first, VERB), KEYWORD('m', 'o', 'v', 'e'),
                               KEYWORD('p', 'i', 'l', 'e'), &group.faults);
    group.onto =
        group_keyword(group_gather(listing, first, PREPOSITION), KEYWORD('o', 'n', 't', 'o'),
                      KEYWORD('o', 'v', 'e', 'r'), &group.faults);
    group.a = group_block(group_gather(listing, first, BLOCK_A), blocks, &group.faults);
    group.b = group_block(group_gather(listing, first, BLOCK_B), blocks, &group.faults);
    return group;
}

/* Moves past the first `count` of the listed commands. */
static inline void group_take(const struct listing *listing, struct scanner *scanner, size_t count)
{
    if (count > 0)
        scanner->at = listing->text + listing->ends[count * COMMAND_TOKENS - 1];
}

#endif
