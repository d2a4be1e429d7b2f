/* Positions too large for a minimax: a corridor that winds through a board of 65 to 128 cells, and
 * small boards beside it. The solver is held to what must be true of any position G:
 *
 *     transposed, it is -G: the players change places, and the value changes sign
 *     mirrored, with its boards in another order, it is G
 *     G + H - G is H, which the minimax solves
 *     a winning move leaves the opponent to lose, and a loser's move leaves him to win
 *     the winner, which is found without the value, is the one that the value gives
 */
#include "domineering/reference.h"
#include "harness/pace.h"
#include "harness/promise.h"
#include "targets/domineering/facts.h"

enum { MOST_CELLS = 128, MOST_SMALL = 6, SMALL_SIDE = 3, LONGEST_VALUED = 40, SIDE_CELLS = 4 };
enum { TRANSPOSE = 1, FLIP_ROWS = 2, FLIP_COLUMNS = 4 };

/* The odd value takes so long to find, or to check, that it would pass for a hang. */
enum { MEMORY_FOR_VALUE = 2 << 20, LONGEST_RESULT = 2000 };

struct position {
    struct reference_board boards[2 * (1 + MOST_SMALL) + 1];
    int count;
};

static int below(struct choices *choices, int bound)
{
    return (int)choose_below(choices, (uint64_t)bound);
}

static bool is_inside(const struct reference_board *board, int row, int column)
{
    return row >= 0 && row < board->rows && column >= 0 && column < board->columns;
}

static bool is_free(const struct reference_board *board, int row, int column)
{
    return is_inside(board, row, column) && board->free[row * board->columns + column];
}

/* Frees a cell next to this one that touches no other, and moves there. */
static bool dig(struct reference_board *board, int *row, int *column, int heading)
{
    static const int steps[][2] = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    for (int turn = 0; turn < 4; turn++) {
        int r = *row + steps[(heading + turn) % 4][0], c = *column + steps[(heading + turn) % 4][1];
        int touched = is_free(board, r - 1, c) + is_free(board, r + 1, c) +
                      is_free(board, r, c - 1) + is_free(board, r, c + 1);
        if (is_inside(board, r, c) && !is_free(board, r, c) && touched == 1) {
            board->free[(*row = r) * board->columns + (*column = c)] = true;
            return true;
        }
    }
    return false;
}

/* Returns about how many cells are free. */
static int make_corridor(struct reference_board *board, struct choices *choices)
{
    *board = (struct reference_board){.rows = 1 + below(choices, 32), .free = {true}};
    int fewest = 64 / board->rows + 1, length = 1, row = 0, column = 0;
    board->columns = fewest + below(choices, MOST_CELLS / board->rows - fewest + 1);
    int wanted = MOST_CELLS - below(choices, MOST_CELLS), extra = below(choices, SIDE_CELLS + 1);
    while (length < wanted && dig(board, &row, &column, below(choices, 4)))
        length++;
    while (extra-- > 0)
        board->free[below(choices, board->rows * board->columns)] = true;
    return length;
}

static struct reference_board make_small(struct choices *choices)
{
    struct reference_board board = {.rows = 1 + below(choices, SMALL_SIDE)};
    board.columns = 1 + below(choices, SMALL_SIDE);
    int taken = below(choices, 256);
    for (int cell = 0; cell < board.rows * board.columns; cell++)
        board.free[cell] = !(taken >> cell & 1);
    return board;
}

/* Appends the boards of `from`, last first. */
static void add_image(struct position *to, const struct position *from, int how)
{
    for (int i = from->count; i-- > 0;) {
        const struct reference_board *board = &from->boards[i];
        struct reference_board *image = &to->boards[to->count++];
        image->rows = how & TRANSPOSE ? board->columns : board->rows;
        image->columns = how & TRANSPOSE ? board->rows : board->columns;
        for (int cell = 0; cell < board->rows * board->columns; cell++) {
            int row = cell / image->columns, column = cell % image->columns;
            row = how & FLIP_ROWS ? image->rows - 1 - row : row;
            column = how & FLIP_COLUMNS ? image->columns - 1 - column : column;
            image->free[cell] =
                how & TRANSPOSE ? is_free(board, column, row) : is_free(board, row, column);
        }
    }
}

/* Gives nothing if a value is asked for and is too large. */
static struct facts solve(struct job *job, const struct position *position, bool with_value)
{
    SCOPED_BUFFER(file);
    for (int i = 0; i < position->count; i++) {
        const struct reference_board *board = &position->boards[i];
        for (int cell = 0; cell < board->rows * board->columns; cell++) {
            if (cell % board->columns == 0)
                buffer_add_text(&file, cell > 0 ? "|" : i > 0 ? " + " : "");
            buffer_add_text(&file, board->free[cell] ? "." : "#");
        }
    }
    buffer_add_text(&file, "\nend\n");
    buffer_text(&file);
    job_set(job, "format", "json");
    job_set(job, "value", with_value ? "yes" : "no");
    size_t usual = job->host->memory_limit;
    job->host->memory_limit = with_value ? MEMORY_FOR_VALUE : usual;
    SCOPED_RESULT(result, job, &file);
    job->host->memory_limit = usual;
    if (with_value && (result.verdict == VERDICT_NO_MEMORY || result.text.size > LONGEST_RESULT))
        return (struct facts){0};
    result_agrees(&result, true);
    return facts_read(&result, 0);
}

/* False if the domino does not fit. */
static bool play(struct position *position, int player, struct move_claimed move)
{
    if (move.board < 0 || move.board >= position->count)
        return false;
    struct reference_board *board = &position->boards[move.board];
    int cell = move.row * board->columns + move.column;
    if (!is_free(board, move.row, move.column) ||
        !is_free(board, move.row + !player, move.column + player))
        return false;
    board->free[cell] = board->free[cell + (player ? 1 : board->columns)] = false;
    return true;
}

static void check_move(struct job *job, struct position position, const struct facts *facts,
                       int player)
{
    const struct reference_board *first = position.boards;
    int cells = first->rows * first->columns, start = below(&job->file, cells);
    bool played = facts->wins[player] && play(&position, player, facts->moves[player]);
    PROMISE(played || !facts->wins[player], "the winning move is illegal");
    for (int i = 0; i < cells && !played; i++) {
        int cell = (start + i) % cells;
        played = play(&position, player,
                      (struct move_claimed){0, cell / first->columns, cell % first->columns});
    }
    PROMISE(!played || solve(job, &position, false).wins[!player] != facts->wins[player],
            facts->wins[player] ? "the winning move loses" : "the loser has a move that wins");
}

static void check_cancelling(struct job *job, const struct position *position, int flips)
{
    struct position sum = {.boards = {make_small(&job->file)}, .count = 1};
    add_image(&sum, position, 0);
    add_image(&sum, position, flips | TRANSPOSE);
    struct facts facts = solve(job, &sum, false);
    for (int player = 0; player < 2; player++)
        PROMISE(facts.wins[player] == reference_wins(sum.boards, 1, player),
                "a position and its negative do not cancel");
}

static void negate(struct tree *tree)
{
    for (; tree; tree = tree->sibling) {
        struct tree *left = tree->options[0];
        tree->options[0] = tree->options[1];
        tree->options[1] = left;
        tree->number = -tree->number;
        negate(tree->options[0]);
        negate(tree->options[1]);
    }
}

static void check_values(struct job *job, const struct position *position,
                         const struct position *image, bool transposed, const bool wins[2])
{
    static const struct tree zero = {.is_number = true};
    struct facts own = solve(job, position, true), other = solve(job, image, true);
    if (!own.value || !other.value) {
        facts_free(&own);
        facts_free(&other);
        return;
    }
    facts_check_value(&own);
    PROMISE(wins[0] == !tree_at_most(own.value, &zero) &&
                wins[1] == !tree_at_most(&zero, own.value),
            "the value gives another winner");
    if (transposed)
        negate(other.value);
    PROMISE(tree_at_most(own.value, other.value) && tree_at_most(other.value, own.value) &&
                own.temperature->number == other.temperature->number,
            "an image has another value or temperature");
    facts_free(&own);
    facts_free(&other);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct job job = job_begin(data, size);
    struct choices *choices = &job.file;
    job.words.size = 0;
    int check = below(choices, 4), how = below(choices, 8);
    struct position position = {.count = 1 + below(choices, MOST_SMALL + 1)}, image = {0};
    for (int i = 1; i < position.count; i++)
        position.boards[i] = make_small(choices);
    int length = make_corridor(&position.boards[0], choices);
    if (!pace_allows((size_t)(length * length) / 512, data, size))
        return 0;

    struct facts facts = solve(&job, &position, false);
    add_image(&image, &position, how);
    if (check == 0) {
        check_move(&job, position, &facts, how % 2);
    } else if (check == 1) {
        check_cancelling(&job, &position, how);
    } else if (check == 2 && length <= LONGEST_VALUED && position.count <= 2) {
        check_values(&job, &position, &image, how & TRANSPOSE, facts.wins);
    } else {
        struct facts other = solve(&job, &image, false);
        for (int player = 0; player < 2; player++)
            PROMISE(other.wins[player ^ (how & TRANSPOSE)] == facts.wins[player],
                    "an image has another winner");
    }
    return 0;
}
