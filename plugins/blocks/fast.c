#include "blocks/fast.h"

#include "scanner/word.h"

/* How far read_command() may look: the longest command that it takes, and its line end. */
#define REACH (sizeof "move 1234567 onto 1234567\r\n")

/* Takes up to seven digits. Without any, the block is one that no world has. */
static inline const char *read_block(const char *at, uint32_t *block)
{
    uint64_t word = word_load(at), last = (uint64_t)1 << 63;
    size_t count = (unsigned)__builtin_ctzll(word_non_digits(word) | last) / 8;
    *block = count > 0 ? word_number(word, count) : UINT32_MAX;
    return at + count;
}

/* Returns the end of the command, or NULL. Which keyword comes cannot be predicted, so one bit of
 * one letter picks the word to compare with, and nothing branches on it. */
static inline const char *read_command(const char *at, uint32_t blocks, struct command *command)
{
    static const char verbs[2][WORD_SIZE] = {"pile ", "move "};
    static const char prepositions[2][WORD_SIZE] = {" over ", " onto "};

    uint32_t a, b;
    const char *middle = read_block(at + strlen("move "), &a);
    const char *end = read_block(middle + strlen(" onto "), &b);
    bool move = at[0] & 1, onto = middle[2] & 8;
    uint64_t verb = (word_load(at) | 0x20202020) & 0xffffffffff;
    uint64_t preposition = (word_load(middle) | 0x2020202000) & 0xffffffffffff;
    if (verb != word_load(verbs[move]) || preposition != word_load(prepositions[onto]) ||
        a >= blocks || b >= blocks)
        return NULL;

    *command = (struct command){.source = at, .a = a, .b = b, .move = move, .onto = onto};
    if (*end == '\n' || *end == ' ')
        return end + 1;
    return *end == '\r' ? end + 1 + (end[1] == '\n') : NULL;
}

size_t blocks_read_fast(struct scanner *scanner, uint32_t blocks, struct command *commands,
                        size_t room)
{
    const char *at = scanner->at, *end = scanner->end;
    size_t count = 0;
    for (; count < room && (size_t)(end - at) >= REACH; count++) {
        const char *next = read_command(at, blocks, &commands[count]);
        if (!next)
            break;
        at = next;
    }
    scanner->at = at;
    return count;
}
