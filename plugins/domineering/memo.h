/* Remembers answers to questions. A question is stored whole, and no answer is ever dropped. */
#ifndef DOMINEERING_MEMO_H
#define DOMINEERING_MEMO_H

#include "domineering/budget.h"

enum topic {
    TOPIC_FORM = 1,
    TOPIC_CANONICAL,
    TOPIC_AT_MOST,
    TOPIC_NEGATIVE,
    TOPIC_SUM,
    TOPIC_REDUCED,
    TOPIC_TEMPERATURE,
    TOPIC_SCAFFOLD,
    TOPIC_REGION
};

/* The topic says what the other fields mean, here and in the answer. */
struct question {
    uint16_t topic, detail;
    uint64_t first, second;
};

struct fact {
    int64_t number;
    uint32_t index;
};

/* All zeros is an empty memo. */
struct memo {
    struct memo_entry *entries;
    size_t count, capacity;
};

static inline uint64_t hash_step(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9;
    return hash ^ hash >> 29;
}

bool memo_recall(const struct memo *memo, struct question question, struct fact *fact);

/* Costs effort, and does nothing once the job has halted. */
void memo_keep(struct memo *memo, struct budget *budget, struct question question,
               struct fact fact);
size_t memo_size(const struct memo *memo);
void memo_release(struct memo *memo, struct budget *budget);

#endif
