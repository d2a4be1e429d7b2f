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
    if (facts->marked)
        return READINESS_READY;
    if (facts->downloading)
        return READINESS_DOWNLOAD;
    if (facts->changed)
        return READINESS_UNSETTLED;
    /* A renamed file settles too, since producers look at it afterwards. If there is no time to
     * wait, it needs no second look: unless it may still be open, or is an empty placeholder. */
    bool at_once = facts->no_settle && facts->evidence.renamed && facts->writers == WRITERS_NONE &&
                   !facts->empty;
    return facts->settled || at_once ? READINESS_READY : READINESS_UNSETTLED;
}
