/* Matching two machines' clocks, and moving all that one of them recorded. */
#include "analysis/clock_match.h"
#include "analysis/clocks.h"
#include "unit.h"

enum { JITTER_NS = 2000 };

/* Steps of five collectives, as uneven as a real job's. Each side misses a few at either end. */
static void seeded_offsets_are_found_to_within_the_jitter(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 40; trial++) {
        int64_t count = 60 + random_below(&seed, trial % 8 ? 100 : 3000), time = 0;
        int64_t offset = random_below(&seed, 2001) - 1000;
        offset *= INT64_C(1) << random_below(&seed, 40);
        Collectives sides[2] = {0};
        int64_t missed[4];
        for (size_t i = 0; i < LENGTH(missed); i++)
            missed[i] = random_below(&seed, 10);
        for (int64_t i = 0; i < count; i++) {
            time += 1000000 + random_below(&seed, 200000);
            for (int64_t side = 0; side < 2; side++)
                if (i >= missed[side] && i < count - missed[2 + side])
                    array_push(&sides[side],
                               (Collective){time + side * offset + random_below(&seed, JITTER_NS),
                                            1 + (i % 5 == 0)});
        }
        ClockMatch match = match_clocks(&sides[0], &sides[1], STEPS_UNKNOWN);
        assert_int_equal(match.pairs, count - MAX(missed[0], missed[1]) - MAX(missed[2], missed[3]));
        assert_in_range(llabs(match.offset_ns - offset), 0, JITTER_NS);
        assert_in_range(match.spread_ns, 1, 2 * JITTER_NS);
        array_free(&sides[0]);
        array_free(&sides[1]);
    }
}

/* The clocks are right, and one side starts recording long after the other has stopped. */
static void different_steps_are_not_matched(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 200; trial++) {
        int64_t count = 30 + random_below(&seed, 100), time = 0;
        Collectives sides[2] = {0};
        for (int64_t i = 0; i < 3 * count; i++) {
            time += 1000000 + random_below(&seed, 200000);
            if (i < count || i >= 2 * count)
                array_push(&sides[i >= count], (Collective){time, 1 + (i % 5 == 0)});
        }
        assert_int_equal(match_clocks(&sides[0], &sides[1], STEPS_UNKNOWN).pairs, 0);
        array_free(&sides[0]);
        array_free(&sides[1]);
    }
}

/* Everything happens at the same true times on both machines. */
static void add_machine(Trace *trace, const char *name, int64_t ahead) {
    StringId host = trace_string(trace, name), kernel = trace_string(trace, "ncclAllReduce");
    uint32_t process = trace_add_process(trace, 1), device = trace_device(trace, 0, host, 0);
    trace->processes.items[process].host = host;
    trace->processes.items[process].rank = trace->input;
    uint32_t stream = trace_stream(trace, process, device, 0, 7), thread = (uint32_t)trace->cpu.threads.count;
    for (int64_t i = 1; i <= 5; i++)
        trace_add(trace, (Event){ahead + 1000 * i * i, ahead + 1000 * i * i + 500, kernel, .track = stream,
                                 .kind = EVENT_KERNEL});
    array_push(&trace->cpu.threads, (SampledThread){.host = host});
    array_push(&trace->cpu.samples, (StackSample){.time = ahead + 3000, .thread = thread});
    const uint32_t counters[] = {
        trace_counter(trace, COUNTER_MEMORY, device),
        trace_named_counter(trace, COUNTER_BYTES, NO_ID, trace_string(trace, "Queue")),
        trace_thread_counter(trace, COUNTER_CPU_USE, thread),
    };
    for (size_t i = 0; i < LENGTH(counters); i++)
        trace_sample(trace, counters[i], ahead + 3000, 1);
    trace->input++;
}

static void samples_and_counters_move_with_their_machine(void **state) {
    (void)state;
    Trace trace;
    Rules rules;
    Error error;
    trace_init(&trace);
    assert_true(rules_init(&rules, &error));
    add_machine(&trace, "a", 0);
    add_machine(&trace, "b", 7000000);
    align_clocks(&trace, &rules);
    assert_true(trace_finish(&trace, &error));
    assert_int_equal(trace.run.duration_ns, 24500);
    assert_int_equal(trace.counters.count, 6);
    assert_int_equal(trace.cpu.samples.count, 2);
    array_each (counter, &trace.counters)
        assert_int_equal(counter->peak_time, 2000);
    array_each (sample, &trace.cpu.samples)
        assert_int_equal(sample->time, 2000);
    rules_free(&rules);
    trace_free(&trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeded_offsets_are_found_to_within_the_jitter),
        cmocka_unit_test(different_steps_are_not_matched),
        cmocka_unit_test(samples_and_counters_move_with_their_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
