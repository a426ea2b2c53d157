/* Expected values come from Python's statistics module and from printed tables of Student's t. */
#include "dlperf/noise.h"
#include "unit.h"

#include <math.h>

#define assert_near(value, expected, tolerance) assert_true(fabs((value) - (expected)) <= (tolerance))
#define ESTIMATE(run_length, ...) \
    estimate_of((const int64_t[]){__VA_ARGS__}, LENGTH(((const int64_t[]){__VA_ARGS__})), run_length)

enum { ONE_RUN = 1000, PAIRS = 1000 };

static Estimate estimate_of(const int64_t *times, size_t count, size_t run_length) {
    Samples samples = {0};
    for (size_t i = 0; i < count; i++) {
        array_push(&samples.times, times[i]);
        if ((i + 1) % run_length == 0 || i + 1 == count)
            samples_end_run(&samples);
    }
    Estimate estimate = estimate_mean(&samples);
    samples_free(&samples);
    return estimate;
}

static void critical_values_match_the_table(void **state) {
    (void)state;
    const double table[][2] = {{1, 63.657}, {2, 9.925},  {3, 5.841},  {4, 4.604},   {7, 3.499},
                               {11, 3.106}, {19, 2.861}, {30, 2.750}, {1000, 2.581}};
    for (size_t i = 0; i < LENGTH(table); i++)
        assert_near(critical_t((int64_t)table[i][0]), table[i][1], 0.0006);
}

static void welchs_test_on_fixed_samples(void **state) {
    (void)state;
    Estimate before = ESTIMATE(ONE_RUN, 104, 98, 101, 97, 103, 99, 100, 110);
    Estimate after = ESTIMATE(ONE_RUN, 108, 113, 105, 111, 109, 115);
    assert_near(before.mean, 101.5, 1e-9);
    assert_near(before.deviation, 4.174754, 1e-6);
    assert_near(estimate_margin(&before), 3.499 * 1.475998, 0.001);
    Change change = estimate_change(&before, &after);
    assert_near(change.ratio, (110.166667 - 101.5) / 101.5, 1e-6);
    assert_near(change.margin, 3.106 * 2.083190 / 101.5, 1e-5); /* 11 degrees of freedom */
    assert_int_equal(change.verdict, VERDICT_SLOWER);
    assert_int_equal(estimate_change(&after, &before).verdict, VERDICT_FASTER);
    assert_int_equal(estimate_change(&before, &before).verdict, VERDICT_SAME);
}

static void noise_is_unknown_with_one_sample(void **state) {
    (void)state;
    Estimate one = ESTIMATE(ONE_RUN, 100), many = ESTIMATE(ONE_RUN, 500, 501, 502);
    Change change = estimate_change(&one, &many);
    assert_false(change.noise_known);
    assert_int_equal(change.verdict, VERDICT_SAME);
}

static void runs_that_disagree_are_noise_however_steady_each_is(void **state) {
    (void)state;
    Estimate runs = ESTIMATE(4, 90, 90, 90, 90, 100, 100, 100, 100, 110, 110, 110, 110);
    Estimate single = ESTIMATE(ONE_RUN, 125, 125, 125, 125);
    assert_near(runs.error, 10 / sqrt(3), 1e-9);
    assert_int_equal(runs.freedom, 2);
    Change change = estimate_change(&runs, &single);
    assert_near(change.margin, 9.925 * 10 * sqrt(1 + 1 / 3.0) / 100, 1e-4);
    assert_int_equal(change.verdict, VERDICT_SAME);
}

/* Exponential noise with a standard deviation of 2%. `memory` carries part of it to the next sample. */
static Estimate simulate(uint64_t *seed, double mean, double memory) {
    int64_t times[100];
    double noise = 0;
    for (int i = -20; i < (int)LENGTH(times); i++) {
        double fresh = -log((double)(random_below(seed, 1 << 30) + 1) / (1 << 30)) - 1;
        noise = memory * noise + sqrt(1 - memory * memory) * fresh;
        times[MAX(i, 0)] = llround(mean * (1 + 0.02 * noise));
    }
    return estimate_of(times, LENGTH(times), ONE_RUN);
}

static int count_verdicts(double slowdown, double memory, Verdict wanted) {
    uint64_t seed = 7;
    int count = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        Estimate before = simulate(&seed, 1e6, memory), after = simulate(&seed, 1e6 * (1 + slowdown), memory);
        count += estimate_change(&before, &after).verdict == wanted;
    }
    print_message("# %d of %d pairs are %s\n", count, PAIRS, verdict_names[wanted]);
    return count;
}

static void equal_pairs_are_rarely_called_different(void **state) {
    (void)state;
    assert_in_range(count_verdicts(0, 0, VERDICT_SAME), PAIRS * 95 / 100, PAIRS);
    assert_in_range(count_verdicts(0, 0.5, VERDICT_SAME), PAIRS * 95 / 100, PAIRS);
}

static void a_small_slowdown_is_found(void **state) {
    (void)state;
    assert_in_range(count_verdicts(0.03, 0, VERDICT_SLOWER), PAIRS * 90 / 100, PAIRS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_match_the_table),
        cmocka_unit_test(welchs_test_on_fixed_samples),
        cmocka_unit_test(noise_is_unknown_with_one_sample),
        cmocka_unit_test(runs_that_disagree_are_noise_however_steady_each_is),
        cmocka_unit_test(equal_pairs_are_rarely_called_different),
        cmocka_unit_test(a_small_slowdown_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
