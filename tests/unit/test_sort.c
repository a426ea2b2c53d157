#include "base/array.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    uint32_t key, order, unused;
} Item;

static size_t comparisons;

static int by_key(const void *left, const void *right) {
    comparisons++;
    return COMPARE(((const Item *)left)->key, ((const Item *)right)->key);
}

static int by_key_and_order(const void *left, const void *right) {
    const Item *a = left, *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->order, b->order);
}

static void equal_items_keep_their_order(void **state) {
    (void)state;
    enum { MOST = 300 };
    uint64_t dice = 1;
    for (uint32_t count = 1; count <= MOST; count++) {
        for (uint32_t spread = 1; spread < 2000; spread *= 6) {
            Item items[MOST], expected[MOST];
            for (uint32_t i = 0; i < count; i++) {
                dice = dice * 6364136223846793005U + 1;
                items[i] = expected[i] = (Item){i / 2 % 70 + (uint32_t)(dice >> 33) % spread, i, 0};
            }
            sort_items(items, count, sizeof *items, by_key);
            qsort(expected, count, sizeof *expected, by_key_and_order);
            assert_memory_equal(items, expected, count * sizeof *items);
        }
    }
}

static void sorted_items_take_one_pass(void **state) {
    (void)state;
    ARRAY(Item) items = {0};
    array_sort(&items, by_key);
    for (uint32_t i = 0; i < 1000; i++)
        array_push(&items, (Item){.key = i / 3});
    comparisons = 0;
    array_sort(&items, by_key);
    assert_int_equal(comparisons, 999);
    array_free(&items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_items_keep_their_order),
        cmocka_unit_test(sorted_items_take_one_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
