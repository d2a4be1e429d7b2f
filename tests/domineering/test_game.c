/* The `game` solver knows its heaps' values by heart, and this one works them out. */
#include "base/buffer.h"
#include "support/answer.h"
#include "support/random.h"
#include "support/unit.h"

#include <dlfcn.h>

#define TYPES 15

/* Each of game's types, and its mean value in quarters. */
static const struct {
    const char *drawing;
    int mean;
} types[TYPES] = {{"4x1", 8},      {"1x4", -8},     {"#..|..#", -2}, {"..#|#..", -2},
                  {".#|..|#.", 2}, {"#.|..|.#", 2}, {".#|.#|..", 2}, {"#.|#.|..", 2},
                  {"...|.##", -2}, {"...|##.", -2}, {"...|#.#", 0},  {"#.#|...", 0},
                  {".#|..|.#", 0}, {"#.|..|#.", 0}, {"2x2", 0}};

/* Writes one nearly balanced heap in both formats. */
static void add_heap(struct random *random, uint32_t most, struct buffer *heaps,
                     struct buffer *positions)
{
    int counts[TYPES], mean;
    do {
        mean = 0;
        for (int type = 0; type < TYPES; type++) {
            counts[type] = (int)random_below(random, most + 1);
            mean += counts[type] * types[type].mean;
        }
    } while (mean < -6 || mean > 4);

    for (int type = 0; type < TYPES; type++) {
        buffer_format(heaps, "%d%c", counts[type], type + 1 < TYPES ? ' ' : '\n');
        for (int i = 0; i < counts[type]; i++)
            buffer_format(positions, "%s + ", types[type].drawing);
    }
    buffer_add_text(positions, "#\n");
}

TEST(heaps_of_four_cell_boards_have_the_same_winner)
{
    void *library = dlopen(GAME_PLUGIN, RTLD_NOW | RTLD_LOCAL);
    assert_non_null(library);
    const struct spoold_plugin *game = dlsym(library, "spoold_plugin");
    assert_string_equal(game->name, "game");

    const int count = 600;
    struct random random = {8};
    SCOPED_BUFFER(heaps);
    SCOPED_BUFFER(positions);
    buffer_format(&heaps, "%d\n", count);
    for (int i = 0; i < count; i++)
        add_heap(&random, i % 10 == 0 ? 66 : 1 + (uint32_t)i % 3, &heaps, &positions);
    buffer_add_text(&positions, "end\n");

    /* In game, Alice always starts. */
    struct answer ours = answer_text(&spoold_plugin, "", buffer_text(&positions));
    assert_int_equal(ours.verdict, VERDICT_SOLVED);
    SCOPED_BUFFER(expected);
    const char *colon = ours.text;
    for (int i = 1; (colon = strchr(colon + 1, ':')); i++)
        buffer_format(&expected, "Case #%d: %s\n", i, strchr("AF", colon[2]) ? "Alice" : "Bob");
    assert_solves(game, "", buffer_text(&heaps), buffer_text(&expected));
    answer_free(&ours);
    dlclose(library);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heaps_of_four_cell_boards_have_the_same_winner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
