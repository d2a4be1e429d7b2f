#include "game/print.h"

#include "game/replies.h"

#include <inttypes.h>

static void print_halves(struct printer *printer, int64_t halves)
{
    if (halves % 2 == 0) {
        printer_signed(printer, halves / 2, 0);
    } else {
        printer_signed(printer, halves, 0);
        printer_text(printer, "/2");
    }
}

/* The canonical form: the hotter switch outermost, and the star on each number inside. */
static void print_value(struct printer *printer, struct heap_value value)
{
    unsigned hottest = value.games & HEAP_WHOLE_SWITCH ? HEAP_WHOLE_SWITCH : HEAP_HALF_SWITCH;
    if (value.games & hottest) {
        printer_char(printer, '{');
        print_value(printer, (struct heap_value){value.halves + hottest, value.games ^ hottest});
        printer_char(printer, '|');
        print_value(printer, (struct heap_value){value.halves - hottest, value.games ^ hottest});
        printer_char(printer, '}');
        return;
    }
    if (value.halves != 0 || value.games != HEAP_STAR)
        print_halves(printer, value.halves);
    if (value.games == HEAP_STAR)
        printer_char(printer, '*');
}

static inline void print_judge(struct game_report *report, bool alice_wins)
{
    struct printer *printer = &report->printer;
    /* Either name is one copy of a fixed size, since who wins cannot be predicted. */
    static const char names[2][sizeof ": Alice\n"] = {": Bob\n", ": Alice\n"};
    char *at = printer_room(printer, strlen("Case #") + DECIMAL_ROOM + sizeof *names);
    at = decimal_count(mempcpy(at, "Case #", strlen("Case #")), &report->counter);
    memcpy(at, names[alice_wins], sizeof *names);
    printer->at = at + strlen(": Bob\n") + (strlen("Alice") - strlen("Bob")) * alice_wins;
}

static void explain_sum(struct printer *printer, const struct heap *heap)
{
    const struct heap_value zero = {0};
    struct heap_value sum = zero;
    for (int type = 1; type <= HEAP_TYPES; type++) {
        int64_t count = (int64_t)heap->counts[type - 1];
        if (count == 0)
            continue;
        sum = heap_add(sum, type, count);
        printer_format(printer, "  type %d (%s): %" PRId64 " x ", type, heap_shape(type), count);
        print_value(printer, heap_add(zero, type, 1));
        printer_text(printer, " = ");
        print_value(printer, heap_add(zero, type, count));
        printer_text(printer, ", so far ");
        print_value(printer, sum);
        printer_char(printer, '\n');
    }
    printer_text(printer, "  value: ");
    print_value(printer, sum);
    printer_char(printer, '\n');
}

static void print_alice_move(struct printer *printer, const struct heap_move *move)
{
    printer_format(printer, "on a board of type %d (%s), rows %d and %d of column %d\n", move->type,
                   move->board, move->row, move->row + 1, move->column);
}

static void explain_reply(struct printer *printer, const struct reply *reply)
{
    const struct heap_move *bob = &reply->bob;
    printer_text(printer, "  if Alice plays ");
    print_alice_move(printer, &reply->alice);
    if (reply->same_board)
        printer_text(printer, "    Bob answers on the same board");
    else
        printer_format(printer, "    Bob answers on %s board of type %d (%s)",
                       bob->type == reply->alice.type ? "another" : "a", bob->type, bob->board);
    printer_format(printer, ", columns %d and %d of row %d, leaving ", bob->column, bob->column + 1,
                   bob->row);
    print_value(printer, bob->leaves);
    printer_char(printer, '\n');
}

static void explain(struct printer *printer, const struct heap *heap)
{
    explain_sum(printer, heap);
    struct heap_move move;
    if (heap_winning_move(heap, &move)) {
        printer_text(printer, "  winning move: ");
        print_alice_move(printer, &move);
        printer_text(printer, "  value after it: ");
        print_value(printer, move.leaves);
        printer_char(printer, '\n');
        return;
    }
    struct reply replies[REPLIES_MAX];
    size_t count = replies_find(heap, replies);
    if (count == 0)
        printer_text(printer, "  Alice has no move\n");
    for (size_t i = 0; i < count; i++)
        explain_reply(printer, &replies[i]);
}

static void print_json(struct printer *printer, uint64_t number, const struct heap *heap)
{
    struct heap_move move;
    bool alice_wins = heap_winning_move(heap, &move);
    if (number > 1)
        printer_char(printer, ',');
    printer_labelled(printer, "\n  {\"case\": ", number);
    if (alice_wins)
        printer_text(printer, ", \"winner\": \"Alice\", \"value\": \"");
    else
        printer_text(printer, ", \"winner\": \"Bob\", \"value\": \"");
    print_value(printer, heap_value(heap));
    if (!alice_wins) {
        printer_text(printer, "\", \"move\": null}");
        return;
    }
    printer_labelled(printer, "\", \"move\": {\"type\": ", (uint64_t)move.type);
    printer_text(printer, ", \"board\": \"");
    printer_text(printer, move.board);
    printer_labelled(printer, "\", \"row\": ", (uint64_t)move.row);
    printer_labelled(printer, ", \"column\": ", (uint64_t)move.column);
    printer_text(printer, "}}");
}

void game_report_open(struct game_report *report, struct spoold_output *output, enum format format)
{
    report->format = format;
    report->cases = report->won_by_alice = 0;
    report->counter = decimal_counter_start(1);
    printer_open(&report->printer, output);
    if (format == FORMAT_JSON)
        printer_text(&report->printer, "{\"cases\": [");
}

void game_report_add(struct game_report *report, const struct heap *heaps, size_t count)
{
    struct printer *printer = &report->printer;
    for (const struct heap *heap = heaps; heap < heaps + count; heap++) {
        uint64_t number = ++report->cases;
        bool alice_wins = heap_alice_wins(heap_value(heap));
        report->won_by_alice += alice_wins;
        if (report->format == FORMAT_JUDGE) {
            print_judge(report, alice_wins);
        } else if (report->format == FORMAT_JSON) {
            print_json(printer, number, heap);
        } else if (number <= EXPLAIN_LIST_MAX) {
            print_judge(report, alice_wins);
            explain(printer, heap);
        }
    }
}

void game_report_close(struct game_report *report)
{
    struct printer *printer = &report->printer;
    if (report->format == FORMAT_JSON) {
        printer_text(printer, "\n]}\n");
    } else if (report->format == FORMAT_EXPLAIN) {
        printer_end_list(printer, "", report->cases);
        printer_format(printer,
                       "Cases: %" PRIu64 ", won by Alice: %" PRIu64 ", by Bob: %" PRIu64 "\n",
                       report->cases, report->won_by_alice, report->cases - report->won_by_alice);
    }
    printer_close(printer);
}
