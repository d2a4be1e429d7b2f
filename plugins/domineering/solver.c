/* Nothing cheap tells which method suits a region: a winding one of 100 cells is easy to appraise
 * and hard to search, and an open one of 40 the other way round. So the methods take turns, with
 * twice the effort in each round, and the memo and the table carry their progress over.
 *
 * Everything here is for Alice moving first. Bob's turn is hers on the transposed boards.
 */
#include "domineering/solver.h"

#include "domineering/appraise.h"
#include "domineering/heap.h"
#include "domineering/thermograph.h"

#include <stdlib.h>

#define SMALL_CELLS 12 /* A region of this size is appraised at once. */
#define FIRST_EFFORT 256
#define FEW_REGIONS 8
#define SEARCH_SHARE 128 /* One large region among few is mostly settled by search. */
#define BANDS_SHARE 4

/* A sum of regions. The first `known` have their values. */
struct sum {
    struct array regions;
    size_t known;
};

static struct regions slice(const struct sum *sum, size_t from, size_t to)
{
    struct region *regions = sum->regions.items;
    return regions ? (struct regions){regions + from, to - from} : (struct regions){0};
}

static struct regions known_part(const struct sum *sum)
{
    return slice(sum, 0, sum->known);
}

static struct regions unknown_part(const struct sum *sum)
{
    return slice(sum, sum->known, sum->regions.count);
}

/* Adds the pieces of the whole's board, which may have fallen apart. */
static void add_pieces(struct solver *solver, struct sum *sum, struct region whole)
{
    for (struct piece piece; board_take_piece(&whole.piece.board, &piece);) {
        struct region *region = array_push(&sum->regions, &solver->budget, sizeof *region);
        if (!region)
            return;
        piece.top += whole.piece.top;
        piece.left += whole.piece.left;
        *region = (struct region){piece, .source = whole.source};
    }
}

/* A single row or column is as easy as can be. */
static int difficulty(const struct region *region)
{
    const struct board *board = &region->piece.board;
    return board->rows == 1 || board->columns == 1 ? 0 : cells_count(board->free);
}

static int compare_regions(const void *left, const void *right)
{
    const struct region *a = left, *b = right;
    if (difficulty(a) != difficulty(b))
        return difficulty(a) - difficulty(b);
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    if (a->piece.top != b->piece.top)
        return a->piece.top < b->piece.top ? -1 : 1;
    if (a->piece.left != b->piece.left)
        return a->piece.left < b->piece.left ? -1 : 1;
    return board_compare(&a->piece.board, &b->piece.board);
}

/* Drops each large region that has its own negative beside it. Whoever wins what is left answers
 * a move in one of the two by its image in the other. */
static void cancel_opposites(struct sum *sum)
{
    struct region *regions = sum->regions.items;
    for (size_t i = sum->regions.count; i-- > 0;) {
        if (i >= sum->regions.count || difficulty(&regions[i]) <= SMALL_CELLS)
            continue;
        struct board negatives[IMAGE_TRANSPOSE];
        for (unsigned mirror = 0; mirror < IMAGE_TRANSPOSE; mirror++)
            negatives[mirror] = board_image(&regions[i].piece.board, IMAGE_TRANSPOSE | mirror);

        bool found = false;
        for (size_t j = 0; j < i && !found; j++) {
            for (unsigned mirror = 0; mirror < IMAGE_TRANSPOSE; mirror++)
                found = found || board_compare(&negatives[mirror], &regions[j].piece.board) == 0;
            if (found) {
                regions[i] = regions[--sum->regions.count];
                regions[j] = regions[--sum->regions.count];
            }
        }
    }
}

/* The position's regions, the easiest first. */
static struct sum gather(struct solver *solver, const struct position *position, enum player mover)
{
    struct sum sum = {0};
    for (unsigned i = 0; i < position->count; i++) {
        const struct board *board = &position->boards[i];
        struct board turned = mover == ALICE ? *board : board_image(board, IMAGE_TRANSPOSE);
        add_pieces(solver, &sum, (struct region){.piece.board = turned, .source = i});
    }
    cancel_opposites(&sum);
    if (sum.regions.count > 1)
        qsort(sum.regions.items, sum.regions.count, sizeof(struct region), compare_regions);
    return sum;
}

/* Appraises regions in order, up to the first that is too difficult. True if none is left. */
static bool appraise_regions(struct solver *solver, struct sum *sum, int most_difficult)
{
    for (struct region *regions = sum->regions.items; sum->known < sum->regions.count;
         sum->known++) {
        struct region *region = &regions[sum->known];
        if (difficulty(region) > most_difficult)
            return false;
        region->value = appraise_piece(&solver->values, &region->piece.board);
        if (budget_halted(&solver->budget))
            return false;
    }
    return true;
}

/* Cuts the large regions into bands of `height` rows. */
static struct sum cut_into_bands(struct solver *solver, const struct sum *sum, unsigned height)
{
    struct sum bands = {0};
    const struct region *regions = sum->regions.items;
    for (size_t i = 0; i < sum->regions.count; i++) {
        const struct board *board = &regions[i].piece.board;
        unsigned step = i < sum->known || height > board->rows ? board->rows : height;
        for (unsigned row = 0; row < board->rows; row += step) {
            struct region band = regions[i];
            band.piece.board.free &= cells_below(step * board->columns) << (row * board->columns);
            add_pieces(solver, &bands, band);
        }
    }
    return bands;
}

static unsigned tallest(struct regions regions)
{
    unsigned rows = 0;
    for (size_t i = 0; i < regions.count; i++)
        if (regions.at[i].piece.board.rows > rows)
            rows = regions.at[i].piece.board.rows;
    return rows;
}

/* Whether Alice wins even if she never crosses from one band to the next. That binds her alone, so
 * a win there is a win, by the same move. False proves nothing. */
static bool wins_in_bands(struct solver *solver, const struct sum *sum, int64_t effort,
                          struct move *move)
{
    struct budget *budget = &solver->budget;
    bool appraised = true, won = false;
    for (unsigned height = 2; height < tallest(unknown_part(sum)) && appraised && !won; height++) {
        budget_allow(budget, effort);
        struct sum bands = cut_into_bands(solver, sum, height);
        appraised = appraise_regions(solver, &bands, BOARD_CELLS_MAX);
        won = appraised && heap_wins(&solver->values, known_part(&bands), move) &&
              !budget_halted(budget);
        array_release(&bands.regions, budget);
    }
    return won;
}

static bool wins_by_search(struct solver *solver, const struct sum *sum, struct move *move)
{
    struct values *values = &solver->values;
    struct value rest = heap_total(values, known_part(sum), VALUE_EXACT);
    struct finding finding;
    if (!search_wins(&solver->searcher, values, unknown_part(sum), rest, &finding))
        return false;
    if (move && finding.in_rest)
        return heap_move_to(values, known_part(sum), rest, finding.goal, move);
    if (move)
        *move = finding.move;
    return true;
}

/* The cost of a search multiplies with each further region, and that of appraisals only adds up. */
static int64_t search_effort(const struct sum *sum, int64_t effort)
{
    size_t large = unknown_part(sum).count;
    if (large > 1)
        return effort / (int64_t)large;
    return sum->regions.count <= FEW_REGIONS ? effort * SEARCH_SHARE : effort;
}

static bool alice_wins(struct solver *solver, struct sum *sum, struct move *move)
{
    struct budget *budget = &solver->budget;
    appraise_regions(solver, sum, SMALL_CELLS);
    for (int64_t effort = FIRST_EFFORT; unknown_part(sum).count > 0; effort *= 2) {
        /* Appraisals that may lead nowhere must not use up memory while a search stands a chance.
         */
        if (unknown_part(sum).count > 1 || values_size(&solver->values) < budget->limit / 8) {
            if (budget_allow(budget, effort) && appraise_regions(solver, sum, BOARD_CELLS_MAX))
                break;
            if (wins_in_bands(solver, sum, effort / BANDS_SHARE, move))
                return true;
        }
        if (!budget_allow(budget, search_effort(sum, effort)))
            return false;
        bool won = wins_by_search(solver, sum, move);
        if (!budget_halted(budget))
            return won;
    }
    budget_allow(budget, EFFORT_UNLIMITED);
    return heap_wins(&solver->values, known_part(sum), move);
}

/* The table and the bands go too, since they name values. */
static void forget(struct solver *solver)
{
    values_clear(&solver->values);
    table_release(&solver->searcher.table, &solver->budget);
    bands_release(&solver->searcher.bands, &solver->budget);
}

void solver_open(struct solver *solver, size_t memory_limit)
{
    *solver = (struct solver){.budget.limit = memory_limit, .values.budget = &solver->budget};
}

void solver_close(struct solver *solver)
{
    forget(solver);
}

enum halt solver_solve(struct solver *solver, const struct position *position,
                       struct request request, struct solution *solution)
{
    *solution = (struct solution){0};
    if (values_size(&solver->values) > solver->budget.limit / 16)
        forget(solver);
    bands_restart(&solver->searcher.bands);

    for (enum player mover = ALICE; mover <= BOB && !budget_halted(&solver->budget); mover++) {
        budget_allow(&solver->budget, EFFORT_UNLIMITED);
        struct sum sum = gather(solver, position, mover);
        if (request.value && appraise_regions(solver, &sum, BOARD_CELLS_MAX) && mover == ALICE) {
            solution->value = heap_total(&solver->values, known_part(&sum), VALUE_EXACT);
            solution->temperature = thermograph_temperature(&solver->values, solution->value);
        }
        struct move move = {0};
        solution->wins[mover] = alice_wins(solver, &sum, request.moves ? &move : NULL);
        solution->moves[mover] =
            mover == ALICE ? move : (struct move){move.board, move.column, move.row};
        array_release(&sum.regions, &solver->budget);
    }
    return solver->budget.halt;
}
