#include "domineering/jobs.h"

#include "base/memory.h"
#include "domineering/reader.h"

#include <stdlib.h>

struct board job_board(struct random *random, int free_cells)
{
    struct board board = {0};
    uint32_t longest =
        random_below(random, 4) == 0 ? BOARD_CELLS_MAX : 6 + (uint32_t)free_cells / 8;
    while ((int)(board.rows * board.columns) < free_cells ||
           board.rows * board.columns > BOARD_CELLS_MAX) {
        board.rows = 1 + random_below(random, longest);
        board.columns = 1 + random_below(random, longest);
    }

    cellset inner = board_inner(&board);
    while (cells_count(board.free) < free_cells) {
        unsigned cell = random_below(random, board.rows * board.columns);
        struct board with = {board.free | cells_only(cell), board.rows, board.columns};
        bool touches = board_moves(&with, ALICE) != board_moves(&board, ALICE) ||
                       (((board.free & inner) << 1 | (board.free >> 1 & inner)) >> cell & 1);
        if (touches || !board.free || random_below(random, 100) == 0)
            board = with;
    }
    return board;
}

struct board job_path(struct random *random)
{
    static const unsigned widths[] = {2, 2, 3, 4, 5, 8, 11};
    unsigned columns = widths[random_below(random, COUNT_OF(widths))];
    unsigned heights[] = {64 / columns, 64 / columns + 1, BOARD_CELLS_MAX / columns};
    struct board board = {1, heights[random_below(random, COUNT_OF(heights))], columns};

    unsigned cell = 0, sides = 2;
    for (unsigned down = board.rows - 1, right = columns - 1; down + right > 0;) {
        bool descends = random_below(random, down + right) < down;
        if (down > 0 && right > 0 && sides > 0 && random_below(random, 8) == 0) {
            board.free |= cells_only(cell + (descends ? 1 : columns));
            sides--;
        }
        cell += descends ? columns : 1;
        board.free |= cells_only(cell);
        --*(descends ? &down : &right);
    }
    return board_image(&board, random_below(random, IMAGE_COUNT));
}

struct reference_board job_reference(const struct board *board)
{
    struct reference_board plain = {.rows = (int)board->rows, .columns = (int)board->columns};
    for (unsigned cell = 0; cell < BOARD_CELLS_MAX; cell++)
        plain.free[cell] = board->free >> cell & 1;
    return plain;
}

void job_add_position(struct buffer *job, const struct board *boards, int count)
{
    for (int i = 0; i < count; i++) {
        for (unsigned cell = 0; cell < boards[i].rows * boards[i].columns; cell++) {
            if (cell > 0 && cell % boards[i].columns == 0)
                buffer_add_text(job, "|");
            buffer_add_text(job, boards[i].free >> cell & 1 ? "." : "#");
        }
        buffer_add_text(job, i + 1 < count ? " + " : "\n\n");
    }
}

struct position job_position(const char *text)
{
    SCOPED_BUFFER(line);
    buffer_format(&line, "%s\n", text);
    struct scanner scanner;
    struct position position;
    if (!scanner_open(&scanner, &(struct spoold_input){.data = line.data, .size = line.size},
                      NULL) ||
        reader_next(&scanner, &position) != READ_POSITION)
        abort();
    return position;
}

struct board job_parse(const char *text)
{
    return job_position(text).boards[0];
}
