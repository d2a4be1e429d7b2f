#include "core/reason.h"

#include "base/memory.h"

#include <string.h>

static const struct {
    const char *word, *sentence;
} reasons[] = {
    [REASON_WRITER] = {"writer", "a program has it open for writing"},
    [REASON_DOWNLOADING] =
        {"downloading",
         "its download is not finished: the downloader's control file lies beside it"},
    [REASON_MARKER] = {"marker", "it waits for its marker, which has its name and this ending"},
    [REASON_VERIFYING] = {"verifying", "its checksum is being taken"},
    [REASON_CHECKSUM] = {"checksum", "it waits for a marker that matches it"},
    [REASON_NEXT_FULL] = {"next_full", "the next queue of its chain is full"},
    [REASON_LONE_MARKER] = {"lone_marker", "it is a marker, and its file is not there"},
    [REASON_UNUSABLE_FOLDER] = {"unusable_folder", "the daemon cannot take files from this folder"},
    [REASON_STUCK] = {"stuck", "the daemon cannot take it, and keeps trying"},
    [REASON_SETTLING] = {"settling", "it has not yet been unchanged for 'settle'"},
    [REASON_RESUME_WAIT] = {"resume_wait",
                            "its writer may come back, so it must stay unchanged for "
                            "'resume_wait'"},
    [REASON_UNAVAILABLE] = {"unavailable", "a solver that it needs is not loaded"},
    [REASON_PAUSED] = {"paused", "its queue is paused; 'spoolctl resume' lets it go on"},
    [REASON_BEHIND] = {"behind", "an earlier job of this name is not finished"},
    [REASON_QUEUED] = {"queued", "it waits for its turn"},
    [REASON_PENDING] = {"pending", "it waits for its turn, for a writer, or to stay unchanged"},
    [REASON_NO_DAEMON] = {"no_daemon", "no daemon is running"},
    [REASON_CLAIMED] = {"claimed", "the daemon is working on it"},
    [REASON_POSTPONED] = {"postponed", "it will be tried again"},
    [REASON_INTERRUPTED] = {"interrupted", "no daemon is running; it goes on when one starts"},
    [REASON_IGNORED_NAME] = {"ignored_name", "its name matches the setting 'ignore'"},
    [REASON_NOT_A_QUEUE] = {"not_a_queue", "it is a folder, and no queue"},
    [REASON_SUBMITTING] = {"submitting", "a 'spoolctl submit' is copying here, or was killed"},
};

const char *reason_word(enum reason reason)
{
    return reasons[reason].word;
}

const char *reason_sentence(enum reason reason)
{
    return reasons[reason].sentence;
}

enum reason reason_from_word(const char *word)
{
    for (enum reason reason = 0; reason < COUNT_OF(reasons); reason++)
        if (strcmp(reasons[reason].word, word) == 0)
            return reason;
    return REASON_PENDING;
}
