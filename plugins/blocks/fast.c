#include "blocks/fast.h"

#include "scanner/word.h"

/* How far read_command() may look: the longest command that it takes, and its line end. */
#define REACH (sizeof "move 1234567 onto 1234567\r\n")

/* Whether `text` starts with the four letters, in any case, and a space. */
static inline bool is_keyword(const char *text, const char keyword[static WORD_SIZE])
{
    return ((word_load(text) | 0x20202020) & 0xffffffffff) == word_load(keyword);
}

/* Takes up to seven digits. Without any, the block is one that no world has. */
static inline const char *read_block(const char *at, uint32_t *block)
{
    uint64_t word = word_load(at), last = (uint64_t)1 << 63;
    size_t count = (size_t)__builtin_ctzll(word_non_digits(word) | last) / 8;
    *block = count > 0 ? word_number(word, count) : UINT32_MAX;
    return at + count;
}

/* Returns the end of the command, or NULL. Which keyword comes cannot be predicted, so nothing
 * here branches on that. */
static inline const char *read_command(const char *at, uint32_t blocks, struct command *command)
{
    uint32_t a, b;
    const char *middle = read_block(at + strlen("move "), &a);
    const char *end = read_block(middle + strlen(" onto "), &b);
    bool move = is_keyword(at, "move \0\0"), pile = is_keyword(at, "pile \0\0");
    bool onto = is_keyword(middle + 1, "onto \0\0"), over = is_keyword(middle + 1, "over \0\0");
    if (move + pile + onto + over != 2 || *middle != ' ' || a >= blocks || b >= blocks)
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
