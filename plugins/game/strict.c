/* The contest's rules: the number of cases on a line, then a case a line, with counts up to 100. */
#include "game/game.h"

#include "game/heap.h"
#include "scanner/strict.h"

bool game_check_strict(const struct spoold_input *input, struct spoold_output *output)
{
    struct scanner scanner;
    uint64_t cases, count;
    if (!strict_open(&scanner, input, output) ||
        !strict_number(&scanner, 0, HEAP_COUNT_MAX, "a number of cases", &cases))
        return false;
    for (; cases > 0; cases--) {
        if (!strict_end_line(&scanner))
            return false;
        for (int type = 0; type < HEAP_TYPES; type++)
            if (!strict_number(&scanner, 0, HEAP_CONTEST_COUNT_MAX, "15 counts on the line, each",
                               &count))
                return false;
    }
    return strict_end_file(&scanner);
}
