/* Statistics and explanations of random profiles, against brute force and against each other. */
#include "analysis/distributions.h"
#include "analysis/statistics.h"
#include "dlperf/iterations.h"
#include "random_profile.h"
#include "unit.h"

static void assert_instances_agree(Profile *profile, const StatisticArray *rows, size_t index, int64_t start,
                                   int64_t end) {
    const Statistic *row = &rows->items[index];
    InstanceArray instances = profile_instances(profile, rows, index, start, end);
    TimeArray values = {0};
    int64_t total = 0, histogram[HISTOGRAM_BINS] = {0};
    array_each (instance, &instances) {
        array_push(&values, instance->ns);
        total += instance->ns;
        histogram[histogram_bin(row, instance->ns)]++;
    }
    assert_int_equal(row->calls, values.count);
    assert_int_equal(row->total_ns, total);
    assert_int_equal(row->min_ns, percentile(&values, 0));
    assert_int_equal(row->median_ns, percentile(&values, 50));
    assert_int_equal(row->p90_ns, percentile(&values, 90));
    assert_int_equal(row->p99_ns, percentile(&values, 99));
    assert_int_equal(row->max_ns, percentile(&values, 100));
    assert_memory_equal(row->histogram, histogram, sizeof histogram);
    array_free(&values);
    array_free(&instances);
}

static void rows_describe_their_instances(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        RandomProfile subject = {0};
        random_profile_init(&subject, seed, 300);
        int64_t duration = subject.trace.run.duration_ns;
        int64_t start = seed % 2 ? duration / 3 : 0, end = seed % 2 ? duration : LONGEST_PROFILE_NS;
        for (StatisticGroup group = 0; group < GROUP_COUNT; group++) {
            StatisticArray rows = profile_statistics(subject.profile, group, start, end);
            assert_true(rows.count > 0);
            for (size_t row = 0; row < rows.count; row += 1 + row / 4)
                assert_instances_agree(subject.profile, &rows, row, start, end);
            array_free(&rows);
        }
        random_profile_free(&subject);
    }
}

static bool stop_at_once(void *context) {
    return ++*(int *)context;
}

static void only_a_range_is_scanned_and_it_can_be_stopped(void **state) {
    (void)state;
    RandomProfile subject = {0};
    random_profile_init(&subject, 1, 6000);
    int asked = 0;
    profile_on_progress(subject.profile, stop_at_once, &asked);
    StatisticArray rows = profile_statistics(subject.profile, GROUP_TREE, 0, LONGEST_PROFILE_NS);
    assert_int_equal(asked, 0);
    array_free(&rows);
    rows = profile_statistics(subject.profile, GROUP_TREE, 1, LONGEST_PROFILE_NS);
    assert_int_equal(asked, 1);
    assert_true(profile_take_interruption(subject.profile));
    array_free(&rows);
    random_profile_free(&subject);
}

static void the_host_parts_add_up_to_the_difference(void **state) {
    (void)state;
    RandomProfile subject = {0};
    random_profile_init(&subject, 7, 1000);
    const ScopeArray *iterations = &subject.analysis.scopes[SCOPE_ITERATION];
    assert_true(iterations->count > 20);
    for (const Scope *own = iterations->items + 1; own < iterations->items + iterations->count; own++) {
        IterationPartArray parts = profile_explain_iteration(subject.profile, own, own - 1);
        int64_t extra = 0;
        array_each (part, &parts)
            extra += part->key.where == WHERE_HOST ? part->ns[0] - part->ns[1] : 0;
        assert_int_equal(extra, own->measure.cpu_ns - own[-1].measure.cpu_ns);
        array_free(&parts);
    }
    random_profile_free(&subject);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_describe_their_instances),
        cmocka_unit_test(only_a_range_is_scanned_and_it_can_be_stopped),
        cmocka_unit_test(the_host_parts_add_up_to_the_difference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
