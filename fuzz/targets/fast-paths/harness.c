/* The fast paths of blocks, game and strategy, at each width of vector, against the plain ones.
 * Each reader is given the same bytes, and tells all that it has read, even before an error.
 * An input may stand for many texts: see sweep.h. */
#include "base/buffer.h"
#include "blocks/reader.h"
#include "blocks/world.h"
#include "game/fast.h"
#include "game/reader.h"
#include "harness/choices.h"
#include "harness/pace.h"
#include "harness/promise.h"
#include "host/output.h"
#include "strategy/fast.h"
#include "strategy/reader.h"
#include "targets/fast-paths/sweep.h"
#include "vector/tokens.h"

#include <regex.h>
#include <string.h>

/* A text costs its bytes and TEXT_COST. Of a family that costs more, only the first is read. */
enum { TEXT_COST = 100, MOST_COST = 600000 };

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

static struct output *fresh_output(void)
{
    static struct output output;
    PROMISE(output.limit || output_open(&output, 1), "there is no room for an output");
    output_reset(&output);
    return &output;
}

static void write_log(read_fn *read, const struct spoold_input *input, enum path path,
                      struct buffer *log)
{
    struct output *output = fresh_output();
    read(input, &output->services, path, log);
    NOTE(log, output->error_offset);
    buffer_add_text(log, output->diagnostic.message);
}

/* ASCII, with no empty cell in quotes and no count of over 15 digits. */
static bool suits_game(const char *text, size_t size)
{
    size_t digits = 0;
    for (const char *at = text; *at && digits <= 15; at++)
        digits = *at >= '0' && *at <= '9' ? digits + 1 : 0;
    return digits <= 15 && strspn(text, "0123456789 \t\r\n,;\"") == size && !strstr(text, "\"\"");
}

/* A fast path that gives up for no reason is only slow, so no comparison shows it. */
static void check_game_reach(const char *data, size_t size)
{
    SCOPED_BUFFER(text); /* It keeps away from both ends of a file. */
    buffer_format(&text, "%*s%.*s%*s", 2 * WORD_SIZE, "", (int)size, data, WINDOW_SIZE, "");
    const struct spoold_input input = {.data = buffer_text(&text), .size = text.size};
    struct game_reader plain;
    if (text.size > TOKENS_SPAN || !suits_game(text.data, text.size) ||
        !game_reader_open(&plain, &input, &fresh_output()->services, PATH_PLAIN))
        return;
    struct scanner first = plain.scanner;
    scanner_skip_to_token(&first);
    if (!game_reader_next(&plain))
        return;
    for (enum path path = PATH_FAST; path < PATH_PLAIN; path++) {
        struct scanner scanner = first;
        size_t taken =
            game_read_fast(&scanner, path, &(struct streak){GAME_BATCH}, plain.heaps, plain.count);
        /* It cannot be sure of a last count in quotes. */
        PROMISE(taken + (strchr(first.at, '"') != NULL) >= plain.count,
                "game's fast path takes only %zu of %zu cases", taken, plain.count);
    }
}

static void check_strategy_reach(const char *text, size_t size)
{
#define GAP "[ \t\r\n]*"
#define TEST GAP "(MY|YOUR)" GAP "LAST" GAP "[12]" GAP "[=#]" GAP "(TRADE|CHEAT|NULL)" GAP
    static const char pattern[] = "^" TEST "((AND|OR)" TEST ")*THEN.{5}"; /* It loads 8 bytes. */
    static regex_t condition;
    PROMISE(condition.re_nsub || regcomp(&condition, pattern, REG_EXTENDED | REG_ICASE) == 0,
            "the pattern of a condition does not compile");
    if (strncmp(text, "IF", 2) == 0 && regexec(&condition, text + 2, 0, NULL, 0) == 0)
        PROMISE(strategy_read_fast(text + 2, text + size, &(uint32_t){0}),
                "strategy's fast path does not take a plain condition");
}

static void compare_paths(const char *data, size_t size)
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
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *start = (const char *)data;
    for (size_t index = 0, members = 1; index < members; index++) {
        SCOPED_BUFFER(text);
        members = sweep_member(&text, start, start + size, index);
        if (members > MOST_COST / (size + TEXT_COST))
            members = 1;
        if (index == 0 && !pace_allows(members, data, size))
            break;
        compare_paths(buffer_text(&text), text.size);
        check_game_reach(text.data, text.size);
        check_strategy_reach(text.data, text.size);
    }
    return 0;
}
