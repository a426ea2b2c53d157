/* Idle causes and findings of seeded traces, as they come back from the store. */
#include "dlperf/findings.h"

#include "analysis/statistics.h"
#include "random_profile.h"
#include "report/report.h"
#include "unit.h"

#include <string.h>

enum { SEEDS = 6, LAUNCHES = 1000 };

static int64_t sum_of(const IdleAccount *account) {
    int64_t total = 0;
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        total += account->ns[cause];
    return total;
}

static void check_windows(RandomProfile *subject, uint32_t device) {
    int64_t duration = subject->trace.run.duration_ns;
    for (int i = 0; i < 100; i++) {
        int64_t start = i ? random_below(&subject->random, duration) : 0;
        int64_t end = i ? start + random_below(&subject->random, duration - start + 1) : duration;
        IdleAccount causes = profile_idle(subject->profile, device, start, end);
        assert_int_equal(sum_of(&causes), profile_account(subject->profile, device, start, end).ns[GPU_IDLE]);
    }
}

/* Stepping either way visits exactly the spaces between the account's pieces. */
static void check_gaps(RandomProfile *subject, uint32_t device, int64_t least_ns) {
    const SpanArray *pieces = &subject->analysis.accounts[device].pieces;
    Gap gap = {0}, before = {0};
    int64_t from = 0;
    for (size_t i = 0; i <= pieces->count; i++) {
        int64_t start = i ? pieces->items[i - 1].end : 0;
        int64_t end = i < pieces->count ? pieces->items[i].start : subject->trace.run.duration_ns;
        if (end - start < least_ns)
            continue;
        assert_int_equal(profile_gap_beside(subject->profile, device, start, BACKWARD, least_ns, &before),
                         from > 0);
        assert_int_equal(before.end, from);
        assert_true(profile_gap_beside(subject->profile, device, from, FORWARD, least_ns, &gap));
        assert_int_equal(gap.start, start);
        assert_int_equal(gap.end, end);
        assert_int_equal(sum_of(&gap.causes), end - start);
        from = end;
    }
    assert_false(profile_gap_beside(subject->profile, device, from, FORWARD, least_ns, &gap));
}

static void causes_add_up_to_the_idle_time(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomProfile subject;
        random_profile_init(&subject, seed, LAUNCHES);
        for (uint32_t device = 0; device < subject.trace.devices.count; device++) {
            check_windows(&subject, device);
            check_gaps(&subject, device, 1);
            check_gaps(&subject, device, subject.trace.run.duration_ns / 500 + 1);
        }
        random_profile_free(&subject);
    }
}

static void rare_gaps_are_found_from_far_away(void **state) {
    (void)state;
    RandomProfile subject;
    random_profile_init(&subject, 1, 40 * LAUNCHES);
    const SpanArray *pieces = &subject.analysis.accounts[0].pieces;
    TimeArray lengths = {0};
    for (size_t i = 1; i < pieces->count; i++)
        array_push(&lengths, pieces->items[i].start - pieces->items[i - 1].end);
    for (int64_t last = (int64_t)lengths.count - 1, longer = 0; longer < 8; longer++)
        check_gaps(&subject, 0, select_rank(lengths.items, 0, last, last - longer));
    array_free(&lengths);
    random_profile_free(&subject);
}

/* One step with four findings, from largest to smallest, and an anomaly. Times are milliseconds. */
static void add_troubled_step(Trace *trace) {
    static const struct {
        EventKind kind;
        const char *name;
        int64_t start, end;
    } events[] = {
        {EVENT_RANGE, "ProfilerStep#1", 0, 100},
        {EVENT_RANGE, "load_data", 0, 40},
        {EVENT_RANGE, "augment", 40, 70},
        {EVENT_RUNTIME, "cudaMalloc", 70, 90},
        {EVENT_RUNTIME, "cudaLaunchKernel", 90, 90},
        {EVENT_KERNEL, "ncclKernel", 90, 100},
    };
    uint32_t process = trace_add_process(trace, 1), thread = trace_thread(trace, process, 1);
    uint32_t stream = trace_stream(trace, process, trace_device(trace, 0, 0, 0), 0, 7);
    for (size_t i = 0; i < LENGTH(events); i++)
        trace_add(trace, (Event){.start = events[i].start * 1000000,
                                 .end = events[i].end * 1000000,
                                 .name = trace_string(trace, events[i].name),
                                 .track = events[i].kind == EVENT_KERNEL ? stream : thread,
                                 .kind = events[i].kind,
                                 .flags = events[i].start == 90 ? FLAG_CORRELATED : 0});
    trace_anomaly(trace, "lost-event", 1, "Some were lost.");
}

static void the_summary_of_a_run_has_the_top_three(void **state) {
    (void)state;
    RandomProfile subject;
    trace_init(&subject.trace);
    add_troubled_step(&subject.trace);
    random_profile_store(&subject);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    report_write_brief(out, subject.profile, "run.dlperf");
    fclose(out);
    assert_int_equal(findings_with(&subject.analysis.findings, OUTCOME_FOUND), 4);
    assert_non_null(strstr(
        text, "\n1. The GPU waits for data loading (input-stall): up to 40.0 ms, 40% of the window\n2. "));
    assert_non_null(strstr(text, "(host-bound): up to 30.0 ms, 30% of the window\n3. "));
    assert_non_null(strstr(text, "(allocation-in-loop): up to 20.0 ms, 20% of the window\nlost-event: "));
    free(text);
    random_profile_free(&subject);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(causes_add_up_to_the_idle_time),
        cmocka_unit_test(rare_gaps_are_found_from_far_away),
        cmocka_unit_test(the_summary_of_a_run_has_the_top_three),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
