/* Which word comes cannot be predicted. So a bit or two of its first letter pick the one word that
 * it can be, and nothing branches on them. */
#include "fast.h"

#include "condition.h"

#include <stddef.h>
#include <string.h>

enum { WORD_SIZE = 8 };

struct word {
    char text[WORD_SIZE];    /* In capitals. */
    uint8_t bits[WORD_SIZE]; /* Those that must match: all of a letter's but its case. */
};

#define BITS(text, i) (sizeof(text) <= (i) + 1 ? 0 : 0xdf)
#define WORD(text)                                                                    \
    {                                                                                 \
        text,                                                                         \
        {                                                                             \
            BITS(text, 0), BITS(text, 1), BITS(text, 2), BITS(text, 3), BITS(text, 4) \
        }                                                                             \
    }

struct cursor {
    const char *at;
    const char *limit; /* The last place from which a word can be loaded. */
    uint64_t faults;   /* Not zero once anything was not as expected. */
};

static inline uint64_t load(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Skips a gap, and returns the byte after it. */
static inline unsigned peek(struct cursor *cursor)
{
    for (;; cursor->at++) {
        if (cursor->at >= cursor->limit) {
            cursor->at = cursor->limit;
            cursor->faults = 1;
            return 0;
        }
        unsigned byte = (unsigned char)*cursor->at;
        if (byte > ' ' || (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t'))
            return byte;
    }
}

static inline void take_word(struct cursor *cursor, const struct word *word, size_t size)
{
    cursor->faults |= (load(cursor->at) & load(word->bits)) ^ load(word->text);
    cursor->at += size;
}

/* Takes either of two marks. True for the second. */
static inline bool take_mark(struct cursor *cursor, unsigned first, unsigned second)
{
    unsigned byte = peek(cursor);
    cursor->faults |= (byte != first) & (byte != second);
    cursor->at++;
    return byte == second;
}

static inline struct test read_test(struct cursor *cursor)
{
    static const struct word players[] = {WORD("MY"), WORD("YOUR")}, last = WORD("LAST");
    static const struct word moves[] = {
        [TRADE] = WORD("TRADE"), [CHEAT] = WORD("CHEAT"), [NO_MOVE] = WORD("NULL")};
    struct test test;
    test.yours = peek(cursor) & ('Y' & ~'M');
    take_word(cursor, &players[test.yours], test.yours ? strlen("YOUR") : strlen("MY"));
    peek(cursor);
    take_word(cursor, &last, strlen("LAST"));
    test.last2 = take_mark(cursor, '1', '2');
    test.unequal = take_mark(cursor, '=', '#');

    /* Of T, C and N, only N has bit 3 and only C has bit 0. */
    unsigned letter = peek(cursor), null = letter >> 3 & 1, cheat = letter & 1 & ~null;
    test.move = (enum move)(null * NO_MOVE + cheat * CHEAT);
    take_word(cursor, &moves[test.move], strlen("TRADE") - null);
    return test;
}

const char *strategy_read_fast(const char *at, const char *end, uint32_t *holds)
{
    static const struct word joints[] = {WORD("OR"), WORD("AND")}, then = WORD("THEN");
    if (end - at <= WORD_SIZE)
        return NULL;
    struct cursor cursor = {.at = at, .limit = end - WORD_SIZE};
    struct condition condition = condition_start();
    while (!cursor.faults) {
        struct test test = read_test(&cursor);
        unsigned letter = peek(&cursor) & ~0x20u;
        bool is_and = letter == 'A';
        condition_add(&condition, test, is_and);
        if (letter == 'T') {
            take_word(&cursor, &then, 0);
            *holds = condition.holds;
            return cursor.faults ? NULL : cursor.at;
        }
        take_word(&cursor, &joints[is_and], strlen("OR") + is_and);
    }
    return NULL;
}
