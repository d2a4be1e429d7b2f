/* Why a file is where it is: a word for scripts, and a sentence for people. */
#ifndef CORE_REASON_H
#define CORE_REASON_H

enum reason {
    REASON_QUEUED,
    REASON_WRITER,
    REASON_DOWNLOADING,
    REASON_MARKER,
    REASON_VERIFYING,
    REASON_CHECKSUM,
    REASON_STUCK,
    REASON_SETTLING,
    REASON_RESUME_WAIT,
    REASON_UNAVAILABLE,
    REASON_PAUSED,
    REASON_BEHIND,
    REASON_NEXT_FULL,
    REASON_PENDING,
    REASON_NO_DAEMON,
    REASON_CLAIMED,
    REASON_POSTPONED,
    REASON_INTERRUPTED,
    REASON_IGNORED_NAME,
    REASON_NOT_A_QUEUE,
    REASON_SUBMITTING,
    REASON_LONE_MARKER,
    REASON_UNUSABLE_FOLDER,
};

const char *reason_word(enum reason reason);
const char *reason_sentence(enum reason reason);

/* REASON_PENDING for a word that is unknown. */
enum reason reason_from_word(const char *word);

#endif
