/* The heap, the table and the list, against plain arrays. */
#include "base/heap.h"
#include "base/list.h"
#include "base/table.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdio.h>

enum { ITEMS = 300, STEPS = 20000 };

struct item {
    struct heap_node node;
    struct table_node entry;
    struct list link;
    char name[16];
    bool in;
    int key, added_at;
};

static const struct item *least(const struct item *items)
{
    const struct item *best = NULL;
    for (const struct item *item = items; item < items + ITEMS; item++)
        if (item->in && (!best || item->key < best->key ||
                         (item->key == best->key && item->added_at < best->added_at)))
            best = item;
    return best;
}

TEST(heap_gives_the_least_key_and_then_the_oldest)
{
    struct item items[ITEMS] = {0};
    struct heap heap = {0};
    struct random random = {1};
    for (int step = 0; step < STEPS; step++) {
        struct item *item = &items[random_below(&random, ITEMS)];
        item->in = !item->in;
        if (item->in) {
            item->key = (int)random_below(&random, 40) - 20;
            item->added_at = step;
            heap_add(&heap, &item->node, item->key);
        } else {
            heap_remove(&heap, &item->node);
        }
        const struct item *best = least(items);
        assert_ptr_equal(heap_first(&heap), best ? &best->node : NULL);
    }
    heap_free(&heap);
}

TEST(table_finds_and_visits_exactly_what_is_in_it)
{
    struct item items[ITEMS] = {0};
    struct table table = {0};
    struct random random = {2};
    size_t count = 0;
    for (int step = 0; step < STEPS; step++) {
        uint32_t number = random_below(&random, ITEMS);
        struct item *item = &items[number];
        snprintf(item->name, sizeof item->name, "job%u", number);
        assert_ptr_equal(table_find(&table, item->name), item->in ? &item->entry : NULL);
        if (item->in)
            table_remove(&table, &item->entry);
        else
            table_add(&table, &item->entry, item->name);
        item->in = !item->in;
        count = item->in ? count + 1 : count - 1;
    }
    assert_int_equal(table.count, count);
    for (struct table_node *node = NULL; (node = table_next(&table, node)); count--) {
        assert_true(CONTAINER_OF(node, struct item, entry)->in);
        CONTAINER_OF(node, struct item, entry)->in = false;
    }
    assert_int_equal(count, 0);
    table_free(&table);
}

TEST(splicing_keeps_the_order_of_both_lists)
{
    struct item items[5];
    struct list front, back;
    list_init(&front);
    list_init(&back);
    for (size_t i = 0; i < COUNT_OF(items); i++)
        list_append(i < 3 ? &front : &back, &items[i].link);
    list_splice_front(&back, &front);

    assert_true(list_empty(&front));
    size_t seen = 0;
    list_each (link, &back)
        assert_ptr_equal(link, &items[seen++].link);
    assert_int_equal(seen, COUNT_OF(items));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heap_gives_the_least_key_and_then_the_oldest),
        cmocka_unit_test(table_finds_and_visits_exactly_what_is_in_it),
        cmocka_unit_test(splicing_keeps_the_order_of_both_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
