#include "host/verdict.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {
        [VERDICT_SOLVED] = "solved",
        [VERDICT_BAD_INPUT] = "bad_input",
        [VERDICT_NO_MEMORY] = "out_of_memory",
        [VERDICT_OUTPUT_TOO_LARGE] = "output_too_large",
        [VERDICT_TIMED_OUT] = "timed_out",
        [VERDICT_CRASHED] = "crashed",
        [VERDICT_FORBIDDEN] = "forbidden_call",
        [VERDICT_REFUSED] = "refused",
        [VERDICT_POSTPONED] = "postponed",
        [VERDICT_CANCELLED] = "cancelled",
    };
    return names[verdict];
}
