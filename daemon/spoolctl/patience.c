#include "spoolctl/patience.h"

#include <unistd.h>

#define SHORTEST 500 /* µs */
#define LONGEST 100000

uint64_t patience_sleep(struct patience *patience)
{
    uint64_t pause = SHORTEST + patience->waited / 8;
    if (pause > LONGEST)
        pause = LONGEST;
    usleep((useconds_t)pause);
    patience->waited += pause;
    return pause;
}

bool patience_is_spent(const struct patience *patience)
{
    return patience->waited / 1000 >= PATIENCE_LIMIT;
}
