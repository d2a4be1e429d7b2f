/* The fast path at each width of vector: that it takes what it should, and nothing else. */
#include "game/fast.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "game/game.h"
#include "game/reader.h"
#include "scanner/forms.h"
#include "support/random.h"
#include "support/unit.h"

#include <inttypes.h>

#define BEHIND "               \n" /* The fast path stays clear of the start of a file, */
#define AHEAD 64                   /* and of its end. */
#define ZEROS " 0 0 0 0 0 0 0 0 0 0 0 0 0"

static uint64_t choose_count(struct random *random, uint32_t longest)
{
    uint64_t bound = 10;
    for (uint32_t digits = random_below(random, longest); digits > 0; digits--)
        bound *= 10;
    return random_next(random) % bound;
}

TEST(takes_every_spacing_and_width)
{
    enum { CASES = 30 };
    static const char *const within[] = {" ", "\t", ",", ";", " , ", "  \t"};
    static const char *const between[] = {"\n", "\r\n", "\r", " ", ",", ",,,\n", "\n\n;; "};
    struct random random = {1};
    for (uint32_t round = 0; round < 150; round++) {
        struct heap written[CASES], read[GAME_BATCH];
        SCOPED_BUFFER(text);
        buffer_add_text(&text, BEHIND);
        for (size_t i = 0; i < (size_t)CASES * HEAP_TYPES; i++) {
            uint64_t count = choose_count(&random, 1 + round % 15);
            written[i / HEAP_TYPES].counts[i % HEAP_TYPES] = count;
            const char *quote = random_below(&random, 40) < round % 40 ? "\"" : "";
            buffer_format(&text, "%s%" PRIu64 "%s%s", quote, count, quote,
                          (i + 1) % HEAP_TYPES ? within[random_below(&random, COUNT_OF(within))]
                                               : between[random_below(&random, COUNT_OF(between))]);
        }
        buffer_format(&text, "0%*s", AHEAD, "");
        struct scanner scanner = {
            .start = text.data, .at = text.data + strlen(BEHIND), .end = text.data + text.size};
        game_fast_fn *read_fast =
            VECTOR_CHOOSE(round % 2 ? PATH_FAST : PATH_NARROW, game_read_fast);
        assert_int_equal(read_fast(&scanner, read, GAME_BATCH), CASES);
        assert_memory_equal(read, written, sizeof written);
    }
}

DEFINE_PATHS(game_solve);

TEST(the_paths_agree_on_damage)
{
    SCOPED_BUFFER(job);
    buffer_format(&job,
                  "7" BEHIND "1234 987" ZEROS "\r\n1,1" ZEROS ",,\n;;2 ; 1" ZEROS ",5 4" ZEROS
                  " \n%s\n1000000000000000 8" ZEROS "\n7 8" ZEROS "\n%*s",
                  "1,22,333,4444,55555,666666,7777777,88888888,999999999,999999999999999,1,0,0,0,1",
                  AHEAD, "");
    assert_paths_agree_near(&spoold_plugin, &paths, "format=json", "", buffer_text(&job));
}

TEST(the_paths_agree_on_a_gap_wherever_a_window_ends)
{
    static const char *const gaps[] = {",%*s,", ",%*s,\n", "\n%*s,,", ",,%*s", "%*s\n", ";%*s "};
    for (size_t i = 0; i < 2 * COUNT_OF(gaps); i++) {
        for (int width = 0; width < 200; width++) {
            SCOPED_BUFFER(job);
            buffer_format(&job, "3" BEHIND "1 2" ZEROS "\n3 4" ZEROS "%s", i % 2 ? "\n5" : "");
            const char *gap = gaps[i / 2], *blanks = strchr(gap, '%');
            buffer_format(&job, "%.*s%*s%s", (int)(blanks - gap), gap, width, "", blanks + 3);
            buffer_format(&job, "%s6" ZEROS "\n%*s", i % 2 ? "" : "5 ", AHEAD, "");
            assert_paths_agree(&spoold_plugin, &paths, "format=json", job.data, job.size);
        }
    }
}

TEST(a_line_end_excuses_no_empty_cell_in_a_later_window)
{
    for (int width = 0; width < 64; width++) {
        SCOPED_BUFFER(job);
        buffer_format(&job, "3" BEHIND "1 2" ZEROS "\n3,4" ZEROS "%*s\n%64d,,6" ZEROS "\n%*s",
                      width, "", 5, 2 * AHEAD, "");
        assert_paths_agree(&spoold_plugin, &paths, "", job.data, job.size);
    }
}

TEST(the_paths_agree_on_quotes_wherever_a_window_ends)
{
    static const char *const counts[] = {"\"5\"",   "\"5",     "5\"",       "\"\"",
                                         "\"\"5\"", "\"5\"\"", "\"5\"6",    "\" 5\"",
                                         "\"5\"x",  "\"5 \"",  "\"5\"\"6\""};
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        for (int width = 1; width <= 70; width++) {
            SCOPED_BUFFER(job);
            buffer_format(&job, "2" BEHIND "1" ZEROS "%s%*s%s", i % 2 ? " 2\n" : "", width, "",
                          counts[i / 2]);
            buffer_format(&job, "%s4" ZEROS "\n%*s", i % 2 ? " " : "\n3 ", 2 * AHEAD, "");
            assert_paths_agree(&spoold_plugin, &paths, "format=json", job.data, job.size);
        }
    }
}

TEST(the_paths_agree_on_counts_of_every_length)
{
    enum { CASES = 3000 };
    struct random random = {1};
    SCOPED_BUFFER(job);
    buffer_format(&job, "%d\n", CASES);
    for (int i = 0; i < CASES; i++) {
        int longest = 1 + i % 17;
        for (int type = 0; type < HEAP_TYPES; type++) {
            int width = i % 101 == type ? 70 : i % 5 == 0 ? longest : 0;
            buffer_format(&job, "%0*" PRIu64 "%c", width,
                          choose_count(&random, longest < 15 ? (uint32_t)longest : 15),
                          type < 14 ? " \t,;"[i / 50 % 4] : '\n');
        }
    }
    assert_paths_agree(&spoold_plugin, &paths, "format=json", job.data, job.size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_every_spacing_and_width),
        cmocka_unit_test(the_paths_agree_on_damage),
        cmocka_unit_test(the_paths_agree_on_a_gap_wherever_a_window_ends),
        cmocka_unit_test(a_line_end_excuses_no_empty_cell_in_a_later_window),
        cmocka_unit_test(the_paths_agree_on_quotes_wherever_a_window_ends),
        cmocka_unit_test(the_paths_agree_on_counts_of_every_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
