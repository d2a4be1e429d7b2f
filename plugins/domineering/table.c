/* An entry is a word of merit, 2 * work + won, and then the key. A merit of 0 marks a free one. */
#include "domineering/table.h"

#include "domineering/memo.h"

#include <string.h>

#define WAYS 4
#define FIRST_BUCKETS 4

static size_t entry_words(const struct table *table)
{
    return 1 + table->width;
}

static size_t table_size(const struct table *table)
{
    return table->buckets * WAYS * entry_words(table) * sizeof *table->words;
}

void table_release(struct table *table, struct budget *budget)
{
    budget_release(budget, table->words, table_size(table));
    *table = (struct table){0};
}

void table_prepare(struct table *table, struct budget *budget, size_t width)
{
    if (table->width == width && table->words)
        return;
    table_release(table, budget);
    *table = (struct table){.width = width, .buckets = FIRST_BUCKETS};
    table->words = budget_demand(budget, table_size(table));
}

static uint64_t *bucket_of(const struct table *table, const uint64_t *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < table->width; i++)
        hash = hash_step(hash, key[i]);
    return table->words + (hash & (table->buckets - 1)) * WAYS * entry_words(table);
}

bool table_recall(const struct table *table, const uint64_t *key, bool *won)
{
    const uint64_t *entry = bucket_of(table, key);
    for (int way = 0; way < WAYS && entry[0]; way++, entry += entry_words(table)) {
        if (memcmp(entry + 1, key, table->width * sizeof *key) == 0) {
            *won = entry[0] & 1;
            return true;
        }
    }
    return false;
}

static void place(struct table *table, const uint64_t *key, uint64_t merit)
{
    uint64_t *entry = bucket_of(table, key), *least = entry;
    for (int way = 0; way < WAYS; way++, entry += entry_words(table))
        if (entry[0] < least[0])
            least = entry;
    table->filled += !least[0];
    least[0] = merit;
    memcpy(least + 1, key, table->width * sizeof *key);
}

static void try_to_grow(struct table *table, struct budget *budget)
{
    struct table larger = {.width = table->width, .buckets = 2 * table->buckets};
    if (table_size(&larger) > budget->limit / 4)
        return;
    larger.words = budget_request(budget, table_size(&larger));
    if (!larger.words)
        return;
    for (size_t i = 0; i < table->buckets * WAYS; i++) {
        const uint64_t *entry = table->words + i * entry_words(table);
        if (entry[0])
            place(&larger, entry + 1, entry[0]);
    }
    table_release(table, budget);
    *table = larger;
}

void table_keep(struct table *table, struct budget *budget, const uint64_t *key, bool won,
                uint64_t work)
{
    if (budget_halted(budget))
        return;
    place(table, key, 2 * work + won);
    if (table->filled == table->buckets * WAYS / 2)
        try_to_grow(table, budget);
}
