#include "import/spool_clock.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define EPOCH INT64_C(1700000000000000000)
#define TICK INT64_C(100000000)

/* CUPTI's clock is ahead by EPOCH and then by `extra`. */
static void add_pair(SpoolClock *clock, int tick, int64_t extra) {
    spool_clock_add(
        clock,
        &(SpoolClockPair){.time = tick * TICK, .cupti_time = EPOCH + tick * TICK + extra, .uncertainty = 30});
}

static int64_t converted(SpoolClock *clock, int64_t cupti_time) {
    int64_t time = 0;
    assert_true(spool_clock_convert(clock, EPOCH + cupti_time, &time));
    return time;
}

static void noise_leaves_durations_exact(void **state) {
    (void)state;
    SpoolClock clock = {0};
    add_pair(&clock, 3, -25);
    add_pair(&clock, 1, 0);
    add_pair(&clock, 2, 40);
    assert_int_equal(spool_clock_finish(&clock), 0);
    for (int64_t time = 1; time < 4 * TICK; time += TICK / 7)
        assert_int_equal(converted(&clock, time), time);
    spool_clock_free(&clock);
}

static void drift_is_interpolated_piece_by_piece(void **state) {
    (void)state;
    SpoolClock clock = {0};
    add_pair(&clock, 1, 0);
    add_pair(&clock, 2, 40000);
    add_pair(&clock, 3, 20000);
    assert_int_equal(spool_clock_finish(&clock), 0);
    assert_int_equal(converted(&clock, TICK + TICK / 4 + 10000), TICK + TICK / 4);
    assert_int_equal(converted(&clock, 2 * TICK + TICK / 2 + 30000), 2 * TICK + TICK / 2);
    assert_int_equal(converted(&clock, 5 * TICK + 20000), 5 * TICK);
    spool_clock_free(&clock);
}

static void a_step_is_not_smeared_over_its_neighbours(void **state) {
    (void)state;
    for (int64_t step = -50 * TICK; step <= 50 * TICK; step += 100 * TICK) {
        SpoolClock clock = {0};
        for (int tick = 1; tick <= 4; tick++)
            add_pair(&clock, tick, tick > 2 ? step : 0);
        assert_int_equal(spool_clock_finish(&clock), 1);
        assert_int_equal(converted(&clock, 2 * TICK + 900 + step), 2 * TICK + 900);
        assert_int_equal(converted(&clock, 2 * TICK + 500), 2 * TICK + 500);
        assert_int_equal(converted(&clock, 4 * TICK + 7 + step), 4 * TICK + 7);
        spool_clock_free(&clock);
    }
}

static void no_time_and_no_pairs_do_not_convert(void **state) {
    (void)state;
    SpoolClock clock = {0};
    int64_t time;
    assert_false(spool_clock_convert(&clock, EPOCH, &time));
    add_pair(&clock, 1, 0);
    spool_clock_finish(&clock);
    assert_false(spool_clock_convert(&clock, 0, &time));
    assert_false(spool_clock_convert(&clock, INT64_MAX, &time));
    spool_clock_free(&clock);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_leaves_durations_exact),
        cmocka_unit_test(drift_is_interpolated_piece_by_piece),
        cmocka_unit_test(a_step_is_not_smeared_over_its_neighbours),
        cmocka_unit_test(no_time_and_no_pairs_do_not_convert),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
