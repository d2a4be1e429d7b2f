#include "spool/readiness.h"

static bool has_writer(const struct file_facts *facts)
{
    if (facts->writers != WRITERS_UNKNOWN)
        return facts->writers == WRITERS_SOME;
    /* A hard link is created too, and never closed; but it has its content from the start. */
    if (facts->evidence.created)
        return facts->evidence.writing || facts->empty;
    /* Setting the time of a closed file is announced as a write, and no close will follow. */
    return facts->evidence.writing && !facts->restamped;
}

enum readiness readiness_judge(const struct file_facts *facts)
{
    if (has_writer(facts))
        return READINESS_WRITER;
    if (facts->changed)
        return READINESS_UNSETTLED;
    /* A rename says "finished", unless it may have been done with the file open, or to an empty
     * placeholder. */
    bool vouched_for = facts->evidence.renamed && facts->writers == WRITERS_NONE && !facts->empty;
    return facts->settled || vouched_for ? READINESS_READY : READINESS_UNSETTLED;
}
