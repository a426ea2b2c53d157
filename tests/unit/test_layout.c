/* The geometry of the two views. */
#include "unit.h"
#include "views/viewport.h"
#include "widgets/treemap.h"

#include <math.h>

enum { MOST_TILES = 80 };

static size_t random_weights(uint64_t *random, int64_t *weights) {
    size_t count = 1 + (size_t)random_below(random, MOST_TILES);
    weights[0] = 1 + random_below(random, (int64_t)1 << random_below(random, 50));
    for (size_t i = 1; i < count; i++)
        weights[i] = random_below(random, 4) ? weights[i - 1] - random_below(random, weights[i - 1] / 4 + 1)
                                             : random_below(random, weights[i - 1] + 1);
    return count;
}

static void tiles_cover_their_area_without_overlap(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        uint64_t random = seed;
        int64_t weights[MOST_TILES];
        Rect tiles[MOST_TILES],
            area = {3, 5, 1 + (int)random_below(&random, 120), 1 + (int)random_below(&random, 40)};
        size_t count = random_weights(&random, weights);
        treemap_layout(weights, count, area, tiles);

        uint8_t covered[64][128] = {0};
        int cells = 0;
        for (size_t i = 0; i < count; i++) {
            assert_true(tiles[i].width >= 0 && tiles[i].height >= 0);
            assert_true(weights[i] || !tiles[i].width || !tiles[i].height);
            for (int y = tiles[i].y; y < tiles[i].y + tiles[i].height; y++)
                for (int x = tiles[i].x; x < tiles[i].x + tiles[i].width; x++, cells++)
                    assert_true(rect_contains(area, x, y) && !covered[y][x]++);
        }
        assert_int_equal(cells, area.width * area.height);
    }
}

static void area_is_time(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        uint64_t random = seed;
        int64_t weights[MOST_TILES], total = 0;
        Rect tiles[MOST_TILES], area = {0, 0, 130, 30};
        size_t count = random_weights(&random, weights);
        treemap_layout(weights, count, area, tiles);
        for (size_t i = 0; i < count; i++)
            total += weights[i];
        for (size_t i = 0; i < count; i++)
            assert_true(fabs(tiles[i].width * tiles[i].height / 3900.0 - (double)weights[i] / (double)total) <
                        0.025);
    }
}

static void equal_tiles_look_square(void **state) {
    (void)state;
    Rect tiles[4];
    treemap_layout((const int64_t[]){5, 5, 5, 5}, 4, (Rect){0, 0, 40, 20}, tiles);
    for (int i = 0; i < 4; i++)
        assert_true(tiles[i].width == 20 && tiles[i].height == 10);
}

static void a_fitted_range_is_in_view_and_fills_most_of_it(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 5000; seed++) {
        uint64_t random = seed;
        Viewport viewport = {.duration_ns = random_below(&random, (int64_t)1 << random_below(&random, 53))};
        viewport_resize(&viewport, 60 + (int)random_below(&random, 200));
        TimeRange range = {random_below(&random, viewport.duration_ns), 0};
        range.end = range.start + random_below(&random, viewport.duration_ns - range.start + 1);
        viewport_fit(&viewport, range);
        TimeRange view = viewport_range(&viewport);
        assert_true(view.start >= 0 && view.start <= range.start && view.end >= range.end);
        assert_true(viewport.cell_ns < 5 ||
                    (range.end - range.start) * 4 >= viewport.cell_ns * viewport.columns * 3);

        int64_t anchor = (range.start + range.end) / 2;
        int column = viewport_column(&viewport, anchor);
        viewport_zoom(&viewport, 1, anchor);
        assert_int_equal(viewport_column(&viewport, anchor) >= 0 &&
                             viewport_column(&viewport, anchor) < viewport.columns,
                         1);
        assert_true(!viewport.first_cell || viewport_column(&viewport, anchor) >= column);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_cover_their_area_without_overlap),
        cmocka_unit_test(area_is_time),
        cmocka_unit_test(equal_tiles_look_square),
        cmocka_unit_test(a_fitted_range_is_in_view_and_fills_most_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
