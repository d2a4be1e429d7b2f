#include "spoolctl/backoff.h"

#include <unistd.h>

#define SHORTEST 500 /* µs */
#define LONGEST 100000

uint64_t backoff_sleep(struct backoff *backoff)
{
    uint64_t pause = SHORTEST + backoff->waited / 8;
    if (pause > LONGEST)
        pause = LONGEST;
    usleep((useconds_t)pause);
    backoff->waited += pause;
    return pause;
}

bool backoff_is_spent(const struct backoff *backoff)
{
    return backoff->waited / 1000 >= BACKOFF_LIMIT;
}
