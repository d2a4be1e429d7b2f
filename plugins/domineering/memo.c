#include "domineering/memo.h"

#define FIRST_CAPACITY 64

/* A question and its fact, without their padding. The topic of a free entry is 0. */
struct memo_entry {
    uint64_t first, second;
    int64_t number;
    uint32_t index;
    uint16_t topic, detail;
};

/* The entry that holds the question, or the free one where it belongs. */
static struct memo_entry *locate(const struct memo *memo, struct question question)
{
    uint64_t hash = hash_step(0, (uint64_t)question.topic << 16 | question.detail);
    for (hash = hash_step(hash_step(hash, question.first), question.second);; hash++) {
        struct memo_entry *entry = &memo->entries[hash & (memo->capacity - 1)];
        if (!entry->topic || (entry->first == question.first && entry->second == question.second &&
                              entry->topic == question.topic && entry->detail == question.detail))
            return entry;
    }
}

bool memo_recall(const struct memo *memo, struct question question, struct fact *fact)
{
    if (!memo->entries)
        return false;
    const struct memo_entry *entry = locate(memo, question);
    *fact = (struct fact){entry->number, entry->index};
    return entry->topic != 0;
}

static bool grow(struct memo *memo, struct budget *budget)
{
    struct memo larger = {.count = memo->count,
                          .capacity = memo->capacity ? 2 * memo->capacity : FIRST_CAPACITY};
    larger.entries = budget_demand(budget, larger.capacity * sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < memo->capacity; i++) {
        struct memo_entry old = memo->entries[i];
        if (old.topic)
            *locate(&larger, (struct question){old.topic, old.detail, old.first, old.second}) = old;
    }
    memo_release(memo, budget);
    *memo = larger;
    return true;
}

void memo_keep(struct memo *memo, struct budget *budget, struct question question, struct fact fact)
{
    if (budget_halted(budget) || (memo->count >= memo->capacity / 4 * 3 && !grow(memo, budget)))
        return;
    *locate(memo, question) = (struct memo_entry){question.first, question.second, fact.number,
                                                  fact.index,     question.topic,  question.detail};
    memo->count++;
    budget_spend(budget, 1);
}

size_t memo_size(const struct memo *memo)
{
    return memo->capacity * sizeof *memo->entries;
}

void memo_release(struct memo *memo, struct budget *budget)
{
    budget_release(budget, memo->entries, memo_size(memo));
    *memo = (struct memo){0};
}
