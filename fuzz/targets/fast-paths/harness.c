/* The fast paths of blocks, game and strategy, at each width of vector, against the plain ones.
 * Each reader is given the same bytes, and tells all that it has read, even before an error. */
#include "base/buffer.h"
#include "blocks/reader.h"
#include "blocks/world.h"
#include "game/reader.h"
#include "harness/choices.h"
#include "harness/promise.h"
#include "host/output.h"
#include "strategy/reader.h"

#include <string.h>

#define NOTE(log, value) buffer_add(log, &(uint64_t){(uint64_t)(value)}, sizeof(uint64_t))

typedef void read_fn(const struct spoold_input *input, struct spoold_output *output, enum path path,
                     struct buffer *log);

static void read_commands(const struct spoold_input *input, struct spoold_output *output,
                          enum path path, struct buffer *log)
{
    struct blocks_reader reader;
    for (bool sound = blocks_reader_open(&reader, input, output, path);
         sound && !reader.finished;) {
        sound = blocks_reader_next(&reader);
        for (const struct command *next = reader.commands; next < reader.commands + reader.count;
             next++) {
            NOTE(log, next->source - input->data);
            NOTE(log, next->a << 1 | next->move);
            NOTE(log, next->b << 1 | next->onto);
        }
    }
}

/* The solver lets a small world read only after a whole batch, which few inputs have. */
static void run_small_world(const struct spoold_input *input, struct spoold_output *output,
                            enum path path, struct buffer *log)
{
    struct blocks_reader reader;
    if (!blocks_reader_open(&reader, input, output, path) || reader.blocks > 64)
        return;
    struct world *world = world_new(reader.blocks, path);
    PROMISE(world, "a small world ran out of memory");
    scanner_skip_to_token(&reader.scanner);
    struct tally tally = world_run_text(world, &reader.scanner);
    for (bool sound = true; sound && !reader.finished;) {
        sound = blocks_reader_next(&reader);
        world_run(world, reader.commands, reader.count);
        tally.commands += reader.count;
        for (size_t i = 0; i < reader.count; i++)
            tally.ignored += reader.commands[i].ignored;
    }
    NOTE(log, tally.commands);
    NOTE(log, tally.ignored);
    for (uint32_t block = 0; block < reader.blocks; block++) {
        NOTE(log, world_place(world, block));
        NOTE(log, world_above(world, block));
    }
    world_free(world);
}

static void read_heaps(const struct spoold_input *input, struct spoold_output *output,
                       enum path path, struct buffer *log)
{
    struct game_reader reader;
    for (bool sound = game_reader_open(&reader, input, output, path); sound && !reader.finished;) {
        sound = game_reader_next(&reader);
        buffer_add(log, reader.heaps, reader.count * sizeof *reader.heaps);
    }
}

static void read_programs(const struct spoold_input *input, struct spoold_output *output,
                          enum path path, struct buffer *log)
{
    struct scanner scanner;
    if (!scanner_open(&scanner, input, output))
        return;
    struct reader reader = {.path = path};
    lexer_open(&reader.lexer, &scanner);
    for (uint32_t table; reader_program(&reader, &table);)
        NOTE(log, table);
}

static void write_log(read_fn *read, const struct spoold_input *input, enum path path,
                      struct buffer *log)
{
    static struct output output;
    PROMISE(output.limit || output_open(&output, 1), "there is no room for an output");
    output_reset(&output);
    read(input, &output.services, path, log);
    NOTE(log, output.error_offset);
    buffer_add_text(log, output.diagnostic.message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        read_fn *read;
    } readers[] = {{"blocks", read_commands},
                   {"a small world", run_small_world},
                   {"game", read_heaps},
                   {"strategy", read_programs}};
    SCOPED_EXACT(text, data, size);
    const struct spoold_input input = {.data = text.data, .size = size};
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
        SCOPED_BUFFER(plain);
        write_log(readers[i].read, &input, PATH_PLAIN, &plain);
        for (enum path path = PATH_FAST; path < PATH_PLAIN; path++) {
            SCOPED_BUFFER(fast);
            write_log(readers[i].read, &input, path, &fast);
            PROMISE(fast.size == plain.size && memcmp(fast.data, plain.data, plain.size) == 0,
                    "%s reads otherwise on the %s path than on the plain one", readers[i].name,
                    path == PATH_FAST ? "fast" : "narrow");
        }
    }
    return 0;
}
