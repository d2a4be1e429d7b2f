/* The contest's rules: 1 to 24 blocks, and a command a line, in small letters. */
#include "blocks/blocks.h"

#include "blocks/reader.h"
#include "scanner/strict.h"

static bool check_command(struct scanner *scanner, uint64_t blocks)
{
    uint64_t block;
    if (!strict_take_word(scanner, "move") && !strict_take_word(scanner, "pile"))
        return strict_fail(scanner, "'move', 'pile' or 'quit' in small letters");
    if (!strict_number(scanner, 0, blocks - 1, "a block", &block))
        return false;
    if (!strict_take_word(scanner, "onto") && !strict_take_word(scanner, "over"))
        return strict_fail(scanner, "'onto' or 'over' in small letters");
    return strict_number(scanner, 0, blocks - 1, "a block", &block) && strict_end_line(scanner);
}

bool blocks_check_strict(const struct spoold_input *input, struct spoold_output *output)
{
    struct scanner scanner;
    uint64_t blocks;
    if (!strict_open(&scanner, input, output) ||
        !strict_number(&scanner, 1, BLOCKS_CONTEST_MAX, "a number of blocks", &blocks) ||
        !strict_end_line(&scanner))
        return false;
    while (!strict_take_word(&scanner, "quit"))
        if (!check_command(&scanner, blocks))
            return false;
    return strict_end_file(&scanner);
}
