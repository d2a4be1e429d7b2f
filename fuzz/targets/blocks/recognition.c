#include "solver/oracle.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

#define GAPS " \r\n,;\""

/* Number, verb, preposition, quit, any other word, or none of these. */
static char kind_of(const char *token, size_t size)
{
    static const char *const words[] = {"move", "pile", "onto", "over", "quit"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (size == strlen(words[i]) && strncasecmp(token, words[i], size) == 0)
            return "vvppq"[i];
    return strspn(token, "0123456789") == size ? 'n' : isalpha((unsigned char)*token) ? 'w' : '?';
}

static int score(char *start)
{
    const char *first = start + strspn(start, GAPS), *gap = first + strcspn(first, GAPS);
    bool first_is_alone = strcspn(gap, "\r\n") < strspn(gap, GAPS);
    SCOPED_BUFFER(list);
    for (const char *at = first; *at; at += strspn(at, GAPS)) {
        size_t size = strcspn(at, GAPS);
        buffer_add(&list, &(char){kind_of(at, size)}, 1);
        at += size;
    }
    const char *kinds = buffer_text(&list);
    if (kinds[0] == 'n' && (kinds[1] == 'v' || kinds[1] == 'q'))
        return 100;
    if (strstr(kinds, "vnpn"))
        return 60;
    bool plausible = kinds[0] == 'n' && first_is_alone && (kinds[1] == 'w' || kinds[1] == 'p') &&
                     (kinds[2] == 'n' || !kinds[2]);
    return plausible ? 10 : 0;
}

static bool complete(const struct views *views)
{
    return recognition_has_end_mark(views->tail.data, "quit");
}

const struct recogniser oracle_recogniser = {score, complete};
