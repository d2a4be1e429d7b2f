#include "spool/readiness.h"

bool readiness_has_writer(const struct file_facts *facts)
{
    if (facts->writers != WRITERS_UNKNOWN)
        return facts->writers == WRITERS_SOME;
    /* A hard link is created too, and never closed; but it has its content from the start. */
    if (facts->evidence.created)
        return facts->evidence.writing || facts->empty;
    /* Setting the time of a closed file is announced as a write, and no close will follow. */
    return facts->evidence.writing && !facts->restamped;
}
