#include "game/generate.h"

#include "game/heap.h"

enum { UPRIGHT_I, FLAT_I, I_HALVES = 4, DECIDING_MAX = 6, USUAL_CASES = 50 };

/* Each type with rows and columns exchanged, up to a mirror image. The two cancel. From 0. */
static const int opposites[HEAP_TYPES] = {1, 0, 5, 4, 3, 2, 9, 8, 7, 6, 12, 13, 10, 11, 14};

/* Short numbers are as likely as long ones. */
static uint64_t choose_count(const struct chooser *chooser, uint64_t max)
{
    uint64_t halvings = choose(chooser, 0, (uint64_t)(63 - __builtin_clzll(max)));
    return choose(chooser, 0, max >> halvings);
}

/* A few boards that decide the game, hidden among pairs that cancel. */
static void hide_among_pairs(struct heap *heap, const struct chooser *chooser, uint64_t max)
{
    for (uint64_t kinds = choose(chooser, 0, 7); kinds > 0; kinds--) {
        uint64_t type = choose(chooser, 0, HEAP_TYPES - 1);
        heap->counts[type] = heap->counts[opposites[type]] =
            choose_count(chooser, max - DECIDING_MAX);
    }
    for (uint64_t boards = choose(chooser, 0, DECIDING_MAX); boards > 0; boards--)
        heap->counts[choose(chooser, 0, HEAP_TYPES - 1)]++;
}

/* Sets the numbers of Is so that neither player leads by two moves. Four types lean to each side,
 * by half a move a board, so `max` Is are enough. */
static void balance(struct heap *heap, const struct chooser *chooser, uint64_t max)
{
    heap->counts[UPRIGHT_I] = heap->counts[FLAT_I] = 0;
    int64_t halves = heap_value(heap).halves;
    uint64_t lead = (uint64_t)(halves < 0 ? -halves : halves);
    uint64_t needed = (lead + choose(chooser, 0, I_HALVES - 1)) / I_HALVES;
    heap->counts[UPRIGHT_I] = heap->counts[FLAT_I] = choose(chooser, 0, max - needed);
    heap->counts[halves < 0 ? UPRIGHT_I : FLAT_I] += needed;
}

void game_write_case(struct printer *printer, const struct chooser *chooser, uint64_t count_max,
                     char separator)
{
    struct heap heap = {0};
    uint64_t aim = choose(chooser, 0, 9);
    if (aim < 4) {
        hide_among_pairs(&heap, chooser, count_max);
    } else {
        for (int type = 0; type < HEAP_TYPES; type++)
            heap.counts[type] =
                choose_one_in(chooser, 16) ? count_max : choose_count(chooser, count_max);
        if (aim < 9)
            balance(&heap, chooser, count_max);
    }
    for (int type = 0; type < HEAP_TYPES; type++) {
        printer_number(printer, heap.counts[type]);
        printer_char(printer, (char)(type + 1 < HEAP_TYPES ? separator : '\n'));
    }
}

enum spoold_status game_generate(uint64_t seed, uint64_t size, struct spoold_output *output)
{
    struct chooser chooser = chooser_seeded(&seed);
    uint64_t cases = size ? size : USUAL_CASES;
    struct printer printer;
    printer_open(&printer, output);
    printer_number(&printer, cases);
    printer_char(&printer, '\n');
    for (; cases > 0 && !printer_failed(&printer); cases--)
        game_write_case(&printer, &chooser, HEAP_CONTEST_COUNT_MAX, ' ');
    printer_close(&printer);
    return SPOOLD_OK;
}
