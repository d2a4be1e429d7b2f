#include "domineering/generate.h"

enum { BOARDS_MAX = 5, USUAL_POSITIONS = 20, USUAL_FREE = 24, USUAL_SIDE = 5 };

/* Cells are free until `room` is spent, but for one in four. */
static void write_board(struct printer *printer, const struct chooser *chooser, unsigned side_max,
                        unsigned *room)
{
    uint64_t rows = choose(chooser, 1, side_max), columns = choose(chooser, 1, side_max);
    if (rows * columns <= *room && choose_one_in(chooser, 4)) {
        *room -= (unsigned)(rows * columns);
        printer_format(printer, "%ux%u", (unsigned)rows, (unsigned)columns);
        return;
    }
    for (uint64_t cell = 0; cell < rows * columns; cell++) {
        if (cell > 0 && cell % columns == 0)
            printer_char(printer, '|');
        bool is_free = *room > 0 && !choose_one_in(chooser, 4);
        *room -= is_free;
        printer_char(printer, is_free ? '.' : '#');
    }
    /* Two lone rows on neighbouring lines would be refused as a picture. */
    if (rows == 1) {
        printer_char(printer, '|');
        for (; columns > 0; columns--)
            printer_char(printer, '#');
    }
}

void domineering_write_position(struct printer *printer, const struct chooser *chooser,
                                unsigned free_max, unsigned side_max)
{
    unsigned room = free_max;
    write_board(printer, chooser, side_max, &room);
    for (uint64_t more = choose(chooser, 0, BOARDS_MAX - 1); more > 0 && room > 1; more--) {
        printer_text(printer, " + ");
        write_board(printer, chooser, side_max, &room);
    }
    printer_char(printer, '\n');
}

enum spoold_status domineering_generate(uint64_t seed, uint64_t size, struct spoold_output *output)
{
    struct chooser chooser = chooser_seeded(&seed);
    struct printer printer;
    printer_open(&printer, output);
    for (size = size ? size : USUAL_POSITIONS; size > 0 && !printer_failed(&printer); size--)
        domineering_write_position(&printer, &chooser, USUAL_FREE, USUAL_SIDE);
    printer_text(&printer, "end\n");
    printer_close(&printer);
    return SPOOLD_OK;
}
