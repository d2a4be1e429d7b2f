/* What every part of the simulation shares: the fuzzer's choices, the time, and the story. */
#ifndef DAEMON_STORY_H
#define DAEMON_STORY_H

#include "harness/choices.h"
#include "harness/promise.h"

#include <stdbool.h>

extern struct story {
    struct choices choices;
    int64_t now;        /* ms, as the core is told. */
    int64_t clock_skew; /* ms by which the wall clock has been stepped. */
    bool telling;       /* Each thing that happens is printed. */
    bool is_varied; /* There is more to choose from, which would change the meaning of other inputs.
                     */
    void (*retell)(void);
} story;

static inline unsigned choose(unsigned bound)
{
    return (unsigned)choose_below(&story.choices, bound);
}

/* In ns since 1970. */
static inline int64_t wall_clock(void)
{
    return (INT64_C(1800000000000) + story.now + story.clock_skew) * 1000000;
}

#define TELL(...) (story.telling ? story_tell(__VA_ARGS__) : (void)0)
__attribute__((format(printf, 1, 2))) void story_tell(const char *format, ...);

/* Has libFuzzer keep an input that is the first to bring these few facts together here. Coverage
 * alone does not tell it of rare meetings, such as a reload and a write during one inspection. */
#define STORY_MEETS(...)                                   \
    story_meets((const unsigned[]){__LINE__, __VA_ARGS__}, \
                sizeof((const unsigned[]){__LINE__, __VA_ARGS__}))
void story_meets(const void *facts, size_t size);

/* A broken promise runs the input once more, telling its story, and then ends the process. */
#define REQUIRE(condition, ...) \
    ((condition) ? (void)0      \
                 : (story.telling ? (void)0 : story.retell(), promise_broken(__VA_ARGS__)))

#endif
