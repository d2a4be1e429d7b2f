#include "domineering/trial.h"

#include "domineering/field.h"

#define KEY_WORDS_MAX 8

/* An array doubles until that would pass the limit, and keeps its items. */
static bool array_fills(size_t limit)
{
    struct budget budget = {.limit = limit};
    struct array array = {0};
    for (size_t *item; (item = array_push(&array, &budget, sizeof *item));)
        *item = array.count;
    const size_t *items = array.items;
    bool right = budget.halt == HALT_MEMORY && budget.used == array.count * sizeof *items &&
                 budget.used <= limit && 2 * budget.used > limit;
    for (size_t i = 0; i < array.count; i++)
        right = right && items[i] == i + 1;
    array_release(&array, &budget);
    return right && budget.used == 0 && !array.items && !array_push(&array, &budget, 1);
}

bool trial_budget(struct trial *trial, int round)
{
    size_t limit = ((size_t)256 << round % 4) + (size_t)(round % 3) - 1;
    size_t part = 1 + random_below(&trial->random, (uint32_t)limit - 1);
    struct budget budget = {.limit = limit};
    void *first = budget_request(&budget, part);
    bool right = !budget_request(&budget, limit - part + 1);
    void *second = budget_demand(&budget, limit - part);
    right = right && first && second && budget_allow(&budget, round) &&
            budget_spend(&budget, round) && !budget_spend(&budget, 1) &&
            !budget_demand(&budget, 1) && budget.halt == HALT_TIRED && budget_allow(&budget, 1) &&
            !budget_demand(&budget, 1) && !budget_allow(&budget, 1) && budget.halt == HALT_MEMORY;
    budget_release(&budget, first, part);
    budget_release(&budget, second, limit - part);
    budget_release(&budget, NULL, 1);
    return right && budget.used == 0 && array_fills(limit);
}

/* Many questions differ in one field only: which one goes by the round. */
static struct question nth_question(int number, int round, uint64_t word)
{
    uint16_t n = (uint16_t)number, fields[4] = {n % 2, n / 2 % 2, n / 4 % 2, n / 8};
    return (struct question){(uint16_t)(1 + fields[round % 4]), fields[(round + 1) % 4],
                             word + fields[(round + 2) % 4], word - fields[(round + 3) % 4]};
}

bool trial_memo(struct trial *trial, int round)
{
    struct budget budget = {.limit = TRIAL_MEMORY, .effort = random_below(&trial->random, 400)};
    struct memo memo = {0};
    uint64_t word = random_next(&trial->random);
    int last = (int)budget.effort; /* The question that spends the effort is the last one kept. */
    for (int n = 0; n < last + 10; n++)
        memo_keep(&memo, &budget, nth_question(n, round, word), (struct fact){-n, (uint32_t)n});

    bool right = budget.used == memo_size(&memo);
    for (int n = 0; n < last + 100 && right; n++) {
        struct fact fact;
        right = memo_recall(&memo, nth_question(n, round, word), &fact)
                    ? n <= last && fact.number == -n && fact.index == (uint32_t)n
                    : n > last;
    }
    memo_release(&memo, &budget);
    return right && budget.used == 0 && memo_size(&memo) == 0;
}

/* The keys differ in one word, and every third is a win. Of those after `count`, none was kept. */
static bool recalls_rightly(const struct table *table, uint64_t *key, uint64_t *word,
                            uint64_t count)
{
    size_t recalled = 0;
    for (*word = 0; *word < 2 * count; ++*word) {
        bool won;
        if (!table_recall(table, key, &won))
            continue;
        if (*word >= count || won != (*word % 3 == 0))
            return false;
        recalled++;
    }
    return recalled == table->filled;
}

bool trial_table(struct trial *trial, int round)
{
    struct budget budget = {.limit = (size_t)4096 << round % 8};
    struct table table = {0};
    uint64_t key[KEY_WORDS_MAX], count = random_below(&trial->random, 300);
    for (size_t i = 0; i < KEY_WORDS_MAX; i++)
        key[i] = random_next(&trial->random);
    size_t width = 1 + random_below(&trial->random, KEY_WORDS_MAX);
    table_prepare(&table, &budget, 1 + random_below(&trial->random, KEY_WORDS_MAX));
    table_prepare(&table, &budget, width);
    uint64_t *word = &key[random_below(&trial->random, (uint32_t)width)];
    size_t most = budget.used > budget.limit / 4 ? budget.used : budget.limit / 4;

    bool right = table.width == width, won;
    for (*word = 0; *word < count && right; ++*word) {
        size_t filled = table.filled;
        table_keep(&table, &budget, key, *word % 3 == 0, 1 + random_below(&trial->random, 9));
        right = table_recall(&table, key, &won) && table.filled >= filled && budget.used <= most;
    }
    budget_halt(&budget, HALT_TIRED);
    table_keep(&table, &budget, key, true, 1);
    table_prepare(&table, &budget, width);
    bool half_empty = 2 * table.filled * (1 + width) * sizeof *key < budget.used;
    right = right && recalls_rightly(&table, key, word, count) &&
            (table.filled > 0) == (count > 0) && (half_empty || 8 * budget.used > budget.limit);
    table_release(&table, &budget);
    return right && budget.used == 0;
}

/* As many rows as fit. The last free cell often lies at the edge of a word. */
static struct board dense_board(struct random *random, unsigned columns)
{
    struct board board = {0, BOARD_CELLS_MAX / columns, columns};
    unsigned cells = random_below(random, 2) ? BOARD_CELLS_MAX : 63 + random_below(random, 3);
    uint32_t holes = 2 + random_below(random, 8);
    for (unsigned cell = 0; cell < cells && cell < board.rows * columns; cell++)
        board.free |= random_below(random, holes) ? cells_only(cell) : 0;
    return board;
}

/* The cells that some domino can cover. */
static cellset playable(const struct board *board)
{
    cellset cells = 0;
    for (enum player player = ALICE; player <= BOB; player++)
        for (cellset moves = board_moves(board, player); moves; moves &= moves - 1)
            cells |= board->free ^ board_after(board, player, cells_first(moves)).free;
    return cells;
}

bool trial_board(struct trial *trial, int round)
{
    struct board board = dense_board(&trial->random, 1 + (unsigned)round % BOARD_CELLS_MAX);
    cellset pieces = 0;
    struct board left = board;
    for (struct piece piece; board_take_piece(&left, &piece);) {
        for (cellset cells = piece.board.free; cells; cells &= cells - 1) {
            unsigned cell = cells_first(cells), width = piece.board.columns;
            pieces ^=
                cells_only((piece.top + cell / width) * board.columns + piece.left + cell % width);
        }
    }

    unsigned how = random_below(&trial->random, IMAGE_COUNT);
    struct board image = board_image(&board, how);
    cellset moved = 0;
    for (cellset cells = board.free; cells; cells &= cells - 1)
        moved |= cells_only(board_image_cell(&board, how, cells_first(cells)));
    int order = board_compare(&board, &image);
    return pieces == playable(&board) && image.free == moved &&
           board_compare(&image, &board) == -order &&
           (order == 0) == (image.free == board.free && image.columns == board.columns);
}

/* `board` is turned so that the mover is Alice. */
static bool has_key(const struct field *field, enum player mover, struct board board)
{
    board.free = playable(&board);
    board = board_image(&board, IMAGE_TRANSPOSE);
    board = board_least_mirror(&board);
    uint64_t key[FIELD_KEY_WORDS] = {0};
    field_key(field, mover, key);
    return ((cellset)key[1] << 64 | key[0]) == board.free && key[2] == board.columns;
}

bool trial_field(struct trial *trial, int round)
{
    struct board board = dense_board(&trial->random, 2 + (unsigned)round % 63);
    struct field field;
    field_lay_out(&field, &board);
    for (int turn = 0; turn < 4; turn++) {
        enum player mover = turn % 2 ? BOB : ALICE;
        struct board own = board_image(&board, mover == ALICE ? 0 : IMAGE_TRANSPOSE);
        struct board kept = field_board(&field, mover);
        struct prospect moves[BOARD_CELLS_MAX];
        size_t count = field_moves(&field, mover, INT64_MAX, moves);
        cellset listed = 0;
        for (size_t i = 0; i < count; i++)
            listed ^= cells_only(field.cell_of[mover][moves[i].place]);
        if (board_compare(&kept, &own) != 0 || kept.rows != own.rows ||
            !has_key(&field, mover, own) || listed != board_moves(&board, mover))
            return false;
        if (count > 0) {
            unsigned place = moves[random_below(&trial->random, (uint32_t)count)].place;
            field_toggle_domino(&field, mover, place);
            board = board_after(&board, mover, field.cell_of[mover][place]);
        }
    }

    /* Scraps are whole pieces: no domino joins them to the other cells. */
    struct board scraps = field_scraps(&field);
    field_toggle_cells(&field, scraps.free);
    struct board others = field_board(&field, ALICE);
    for (enum player player = ALICE; player <= BOB; player++)
        if ((board_moves(&scraps, player) | board_moves(&others, player)) !=
            board_moves(&board, player))
            return false;
    return !field_scraps(&field).free;
}
