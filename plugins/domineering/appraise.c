#include "domineering/appraise.h"

#include "domineering/value.h"

struct value appraise_board(struct values *values, struct board board)
{
    struct value total = value_number(0);
    for (struct piece piece; board_take_piece(&board, &piece);)
        total = value_sum(values, total, appraise_piece(values, &piece.board), VALUE_EXACT);
    return total;
}

static struct value play_out(struct values *values, const struct board *piece)
{
    struct draft draft;
    for (enum player player = ALICE; player <= BOB; player++) {
        draft_turn(values, &draft, player);
        for (cellset moves = board_moves(piece, player); moves && budget_spend(values->budget, 1);
             moves &= moves - 1)
            draft_offer(values,
                        appraise_board(values, board_after(piece, player, cells_first(moves))));
    }
    return draft_value(values, draft, VALUE_EXACT);
}

/* Of a piece's eight images only the least is played out. */
static struct value through_images(struct values *values, const struct board *piece)
{
    struct board transposed = board_image(piece, IMAGE_TRANSPOSE);
    struct board plain = board_least_mirror(piece), negated = board_least_mirror(&transposed);
    if (board_compare(&negated, &plain) < 0)
        return value_negative(values, appraise_piece(values, &negated));
    if (board_compare(&plain, piece) < 0)
        return appraise_piece(values, &plain);
    return play_out(values, piece);
}

struct value appraise_piece(struct values *values, const struct board *piece)
{
    if (piece->rows == 1 || piece->columns == 1)
        return value_number(((int64_t)(piece->rows / 2) - piece->columns / 2) * VALUE_ONE);

    struct question question = {TOPIC_REGION, (uint16_t)piece->columns, (uint64_t)piece->free,
                                (uint64_t)(piece->free >> 64)};
    struct value value;
    if (values_recall(values, question, &value))
        return value;
    return values_keep(values, question, through_images(values, piece));
}
