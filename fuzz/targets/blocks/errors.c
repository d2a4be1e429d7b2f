#include "targets/blocks/errors.h"

#include "solver/mistake.h"

#include <inttypes.h>
#include <string.h>

static const char *later(struct rereading text)
{
    text.at += strcspn(text.at, text.gaps);
    return !text.strict && reread_at_end(&text) ? " and later the end mark 'quit'" : "";
}

static bool read_block(struct rereading *text, uint64_t blocks)
{
    return reread_number(text, 0, blocks - 1, &(uint64_t){0}) ||
           reread_expected(text, "a block from 0 to %" PRIu64 "%s", blocks - 1, later(*text));
}

static bool read_command(struct rereading *text, uint64_t blocks)
{
    const char *letters = text->strict ? " in small letters" : "";
    if (!reread_word(text, "move") && !reread_word(text, "pile"))
        return reread_expected(text, "'move', 'pile' or 'quit'%s", letters);
    if (!read_block(text, blocks))
        return false;
    if (!reread_word(text, "onto") && !reread_word(text, "over"))
        return reread_expected(text, "'onto' or 'over'%s%s", letters, later(*text));
    return read_block(text, blocks);
}

static bool read_job(struct rereading *text)
{
    uint64_t blocks;
    if (!reread_number(text, 1, text->strict ? 24 : 1000000, &blocks))
        return reread_expected(text, "%s",
                               text->strict ? "a number of blocks from 1 to 24"
                                            : "the number of blocks, from 1 to 1000000");
    while (!text->strict || reread_end_line(text)) {
        if (reread_word(text, "quit"))
            return text->strict ? reread_end_file(text)
                                : reread_at_end(text) ||
                                      reread_expected(text, "the end of the file after 'quit'");
        if (!read_command(text, blocks))
            break;
    }
    return false;
}

void errors_check(const struct result *result, const struct buffer *file, bool strict)
{
    struct rereading text = {.gaps = " \t\r\n,;\"", .strict = strict};
    if (reread_open(&text, result, file, ""))
        read_job(&text);
}
