#include "generate.h"

#include "field.h"

#include <inttypes.h>

/* The most that each part can take, with a gap after every word. */
enum {
    TEST_LENGTH = sizeof "AND YOUR LAST1 = TRADE " - 1,
    IF_LENGTH = sizeof "IF YOUR LAST1 = TRADE THEN ELSE TRADE " - 1
};

enum style { STYLE_SPACED, STYLE_PACKED, STYLE_RAGGED };

struct generator {
    struct printer *printer;
    const struct chooser *chooser;
    enum style style;
    unsigned room; /* The characters that nothing has been promised yet. */
    bool started;
};

static void write_word(struct generator *generator, const char *word)
{
    if (generator->started && generator->style != STYLE_PACKED) {
        /* A line of '#' alone would look like the end mark to a solution that is right. */
        bool may_break = generator->style == STYLE_RAGGED && *word != '#';
        printer_char(generator->printer,
                     may_break && choose_one_in(generator->chooser, 5) ? '\n' : ' ');
    }
    printer_text(generator->printer, word);
    generator->started = true;
}

static void write_either(struct generator *generator, const char *one, const char *other)
{
    write_word(generator, choose_one_in(generator->chooser, 2) ? other : one);
}

/* Whether to write one more part of this length: as a rule yes, while there is room. */
static bool grows(struct generator *generator, unsigned length, uint64_t odds)
{
    bool more = generator->room >= length && choose(generator->chooser, 0, odds) > 0;
    generator->room -= more ? length : 0;
    return more;
}

static void write_test(struct generator *generator)
{
    write_either(generator, "YOUR", "MY");
    write_either(generator, "LAST1", "LAST2");
    write_either(generator, "=", "#");
    if (choose_one_in(generator->chooser, 5))
        write_word(generator, "NULL");
    else
        write_either(generator, "TRADE", "CHEAT");
}

/* `cheats` decides a bare move. Two branches that end alike would test nothing. */
static void write_statement(struct generator *generator, bool cheats, uint64_t odds)
{
    if (!grows(generator, IF_LENGTH, odds)) {
        write_word(generator, cheats ? "CHEAT" : "TRADE");
        return;
    }
    write_word(generator, "IF");
    write_test(generator);
    while (grows(generator, TEST_LENGTH, 2)) {
        write_either(generator, "AND", "OR");
        write_test(generator);
    }
    write_word(generator, "THEN");
    write_statement(generator, cheats, 1);
    write_word(generator, "ELSE");
    write_statement(generator, !cheats, 1);
}

void strategy_write_program(struct printer *printer, const struct chooser *chooser,
                            unsigned length_max)
{
    struct generator generator = {printer, chooser, (enum style)choose(chooser, 0, STYLE_RAGGED),
                                  length_max - (unsigned)strlen("TRADE."), false};
    write_statement(&generator, choose_one_in(chooser, 2), 9);
    printer_text(printer, ".\n");
}

enum spoold_status strategy_generate(uint64_t seed, uint64_t size, struct spoold_output *output)
{
    if (size > PROGRAMS_MAX)
        return spoold_error(output, SPOOLD_NOWHERE,
                            "expected a size of at most %d programs, found %" PRIu64, PROGRAMS_MAX,
                            size);
    struct chooser chooser = chooser_seeded(&seed);
    if (size == 0)
        size = choose_one_in(&chooser, 2) ? CONTEST_PROGRAMS_MAX
                                          : choose(&chooser, 2, CONTEST_PROGRAMS_MAX);

    struct printer printer;
    printer_open(&printer, output);
    for (; size > 0; size--)
        strategy_write_program(&printer, &chooser, CONTEST_LENGTH_MAX);
    printer_text(&printer, "#\n");
    printer_close(&printer);
    return SPOOLD_OK;
}
