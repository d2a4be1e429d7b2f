#include "blocks/reader.h"

#include "blocks/fast.h"

#include <inttypes.h>

/* What an error inside a command adds when the file stops there, as a broken transfer does. */
static const char *missing_end_mark(struct scanner ahead)
{
    scanner_skip_token(&ahead);
    scanner_skip_to_token(&ahead);
    return scanner_at_end(&ahead) ? " and later the end mark 'quit'" : "";
}

/* block = a number below count */
static bool read_block(struct blocks_reader *reader, uint32_t *block)
{
    struct scanner *scanner = &reader->scanner;
    uint64_t number;
    scanner_skip_to_token(scanner);
    if (!scanner_number(scanner, reader->blocks - 1, &number)) {
        scanner_expected(scanner, "a block from 0 to %" PRIu32 "%s", reader->blocks - 1,
                         missing_end_mark(*scanner));
        return false;
    }
    *block = (uint32_t)number;
    return true;
}

/* "onto" | "over" */
static bool read_preposition(struct scanner *scanner, bool *onto)
{
    scanner_skip_to_token(scanner);
    *onto = scanner_word(scanner, "onto");
    if (*onto || scanner_word(scanner, "over"))
        return true;
    scanner_expected(scanner, "'onto' or 'over'%s", missing_end_mark(*scanner));
    return false;
}

/* command = ("move" | "pile") block ("onto" | "over") block */
static bool read_command(struct blocks_reader *reader, struct command *command)
{
    struct scanner *scanner = &reader->scanner;
    command->source = scanner->at;
    command->move = scanner_word(scanner, "move");
    if (!command->move && !scanner_word(scanner, "pile")) {
        scanner_expected(scanner, "'move', 'pile' or 'quit'");
        return false;
    }
    return read_block(reader, &command->a) && read_preposition(scanner, &command->onto) &&
           read_block(reader, &command->b);
}

static bool read_end(struct blocks_reader *reader)
{
    scanner_skip_to_token(&reader->scanner);
    reader->finished = scanner_at_end(&reader->scanner);
    if (!reader->finished)
        scanner_expected(&reader->scanner, "the end of the file after 'quit'");
    return reader->finished;
}

static size_t read_fast(struct blocks_reader *reader, struct command *next)
{
    size_t room = streak_room(&reader->streak, BLOCKS_FAST_GROUP, BLOCKS_BATCH - reader->count);
    if (reader->path == PATH_PLAIN || room < BLOCKS_FAST_GROUP)
        return 0;
    blocks_fast_fn *read = VECTOR_CHOOSE(reader->path, blocks_read_fast);
    return streak_note(&reader->streak, read(&reader->scanner, reader->blocks, next, room));
}

bool blocks_reader_open(struct blocks_reader *reader, const struct spoold_input *input,
                        struct spoold_output *output, enum path path)
{
    if (!scanner_open(&reader->scanner, input, output))
        return false;
    reader->scanner.separators = BLOCKS_SEPARATORS;
    scanner_skip_to_token(&reader->scanner);

    struct scanner first = reader->scanner;
    uint64_t blocks;
    if (!scanner_number(&reader->scanner, BLOCKS_MAX, &blocks) || blocks == 0) {
        scanner_expected(&first, "the number of blocks, from 1 to %d", BLOCKS_MAX);
        return false;
    }
    reader->path = path;
    reader->streak = (struct streak){0};
    reader->blocks = (uint32_t)blocks;
    reader->finished = false;
    return true;
}

bool blocks_reader_next(struct blocks_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    reader->count = 0;
    while (reader->count < BLOCKS_BATCH) {
        struct command *next = &reader->commands[reader->count];
        scanner_skip_to_token(scanner);
        size_t count = read_fast(reader, next);
        if (count > 0)
            reader->count += count;
        else if (scanner_word(scanner, "quit"))
            return read_end(reader);
        else if (read_command(reader, next))
            reader->count++;
        else
            return false;
    }
    return true;
}
