/* The figures of a benchmark, from fixed times and from hand-written traces. */
#include "bench/figures.h"
#include "bench/timings.h"
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define assert_near(value, expected) \
    assert_true(fabs((value) - (expected)) <= 1e-9 * fabs((double)(expected)))

typedef struct {
    Plan plan;
    Bench bench;
} Subject;

static char *write_temporary(const char *text) {
    char *path = memory_copy_string("bench-test-XXXXXX");
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    return path;
}

static Case *begin(Subject *subject, const char *yaml) {
    Error error;
    char *path = write_temporary(yaml);
    plan_init(&subject->plan);
    bool ok = plan_read_file(&subject->plan, path, &error) && plan_finish(&subject->plan, &error);
    unlink(path);
    free(path);
    assert_string_equal(ok ? "" : error.message, "");
    bench_init(&subject->bench, &subject->plan);
    return subject->bench.cases.items;
}

static void end(Subject *subject) {
    bench_free(&subject->bench);
    plan_free(&subject->plan);
}

static bool warns(const Case *own, const char *part) {
    array_each (warning, &own->warnings)
        if (strstr(*warning, part))
            return true;
    return false;
}

static void figures_of_fixed_times(void **state) {
    (void)state;
    Subject subject;
    Case *cases =
        begin(&subject, "{command: [a, '{batch_size}'], batch_sizes: 8, iterations: 201, warmup: 1, "
                        "inner_iterations: 2, configurations: [{name: new}, {name: old}], baseline: old}");
    /* After the warm-up, the samples are 1 to 200 µs in a shuffled order, and twice that for the baseline. */
    for (int64_t scale = 1; scale <= 2; scale++) {
        for (int64_t i = -1; i < 200; i++)
            for (int64_t offset = -10; offset <= 10; offset += 20)
                array_push(&cases[scale - 1].calls,
                           i < 0 ? 1000000000 : (i * 77 % 200 + 1) * 1000 * scale + offset);
        case_end_run(&cases[scale - 1], &subject.plan);
    }
    bench_sum_up(&subject.bench);
    const double expected[] = {8e9 / 100500, 100500, 1000, 200000, 101000, 181000, 199000, 2};
    for (Metric metric = METRIC_THROUGHPUT; metric <= METRIC_SPEEDUP; metric++)
        assert_near(cases->metrics[metric], expected[metric]);
    assert_int_equal(cases->time.count, 200);
    assert_near(cases->time.deviation, 1000 * sqrt(200 * 201 / 12.0));
    assert_int_equal(cases->against_baseline.verdict, VERDICT_FASTER);
    assert_false(cases[1].has_baseline);
    assert_true(warns(cases, "noise is high"));
    assert_false(warns(cases, "too few"));
    assert_true(warns(cases, "rests on one process"));
    end(&subject);
}

static void single_stream_compares_the_90th_percentile(void **state) {
    (void)state;
    Subject subject;
    Case *cases = begin(
        &subject, "{command: [a], mode: single-stream, warmup: 0, configurations: [{name: a}, {name: b}]}");
    for (int i = 0; i < 20; i++) {
        array_push(&cases[0].calls, i < 18 ? 100 : 300);
        array_push(&cases[1].calls, 100);
    }
    case_end_run(&cases[0], &subject.plan);
    case_end_run(&cases[1], &subject.plan);
    bench_sum_up(&subject.bench);
    assert_near(cases[1].metrics[METRIC_SPEEDUP], 3);
    assert_true(warns(&cases[1], "too few samples for p99"));
    assert_false(warns(&cases[1], "noise"));
    end(&subject);
}

static void a_slow_phase_is_traced_to_its_parameter(void **state) {
    (void)state;
    Subject subject;
    begin(&subject,
          "{command: [a, '{model}', '{device}'], phases: [load, set_memory], matrix: {device: [x, y], "
          "model: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21]}}");
    array_each (own, &subject.bench.cases) {
        int64_t model = strtoll(own->command.items[1], NULL, 10);
        bool on_y = *own->command.items[2] == 'y';
        array_push(&own->phases[0].totals, 5000);
        if (model <= 20 || on_y)
            array_push(&own->phases[1].totals, model * (on_y ? 200 : 1));
    }
    Arena arena = {0};
    Contrasts contrasts = bench_contrasts(&subject.bench, &arena);
    const Contrast *first = contrasts.items;
    assert_int_equal(first->phase, 1);
    assert_string_equal(first->parameter, "device");
    assert_string_equal(first->slowest, "y");
    assert_string_equal(first->fastest, "x");
    assert_int_equal(first->pairs, 20);
    assert_near(first->ratio, 200);
    assert_near(array_last(&contrasts)->ratio, 1);
    array_free(&contrasts);
    arena_free(&arena);
    end(&subject);
}

static void budgets_are_read_with_their_units(void **state) {
    (void)state;
    const struct {
        const char *text;
        double met, missed;
    } budgets[] = {{"p90 < 5ms", 4999999, 5000000},   {"mean<=1.5 us", 1500, 1501},
                   {"throughput > 1e3", 1001, 1000},  {"host_memory < 2GiB", 2147483647, 2147483648},
                   {"utilization >= 80%", 0.8, 0.79}, {"speedup > 1.5x", 1.6, 1.4}};
    for (size_t i = 0; i < LENGTH(budgets); i++) {
        Budget budget;
        Error error;
        assert_true(budget_parse(&budget, budgets[i].text, &error));
        assert_true(budget_is_met(&budget, budgets[i].met));
        assert_false(budget_is_met(&budget, budgets[i].missed));
        assert_false(budget_is_met(&budget, NAN));
    }
}

static void add_event(Buffer *trace, const char *category, const char *name, int start, int length, int id) {
    buffer_printf(
        trace,
        "%s{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": 1, \"tid\": 1, \"ts\": %d, \"dur\": %d, "
        "\"args\": {\"correlation\": %d, \"device\": 0, \"stream\": 7, \"Input Dims\": [[4, 16]]}}",
        trace->count ? "," : "{\"traceEvents\": [", category, name, start, length, id);
}

/* Three calls of 10 µs, 1 ms apart. Each waits 30 µs for earlier work, and its own kernel then takes 170. */
static void read_trace(Case *own, const Plan *plan) {
    Buffer trace = {0};
    for (int i = 1, at = 1000; i <= 3; i++, at += 1000) {
        add_event(&trace, "cuda_runtime", "cudaLaunchKernel", at - 5, 1, 2 * i);
        add_event(&trace, "kernel", "earlier", at, 30, 2 * i);
        add_event(&trace, "user_annotation", "predict:net", at, 10, 0);
        add_event(&trace, "cpu_op", "aten::mm", at, 8, 0);
        add_event(&trace, "cpu_op", "aten::mm", at + 1, 5, 0);
        add_event(&trace, "cuda_runtime", "cudaLaunchKernel", at + 2, 1, 2 * i + 1);
        add_event(&trace, "kernel", "gemm", at + 30, 170, 2 * i + 1);
    }
    add_event(&trace, "user_annotation", "predict:tokenizer", 500, 10, 0);
    /* A second GPU, which is idle while the calls wait for the first. */
    buffer_append_string(&trace,
                         ",{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"far\", \"pid\": 1, "
                         "\"tid\": 7, \"ts\": 0, \"dur\": 5, \"args\": {\"device\": 1, \"stream\": 7}}]}");
    char *path = write_temporary(buffer_text(&trace));
    Error error;
    Profile *profile = profile_open(path, NULL, &error);
    unlink(path);
    free(path);
    array_free(&trace);
    assert_non_null(profile);
    case_read_profile(own, plan, profile);
    profile_close(profile);
}

static void calls_and_ranges_include_their_gpu_work_but_not_the_queue(void **state) {
    (void)state;
    Subject subject;
    Case *cases =
        begin(&subject, "{command: [a, '{batch_size}'], iterations: 3, warmup: 1, batch_sizes: [4, 8], "
                        "configurations: [{name: a}, {name: b, measure: 'range:aten::mm'}], "
                        "phases: 'aten::mm'}");
    array_each (own, &subject.bench.cases)
        read_trace(own, &subject.plan);
    bench_sum_up(&subject.bench);
    array_each (own, &subject.bench.cases) {
        assert_int_equal(own->time.count, 2);
        assert_near(own->metrics[METRIC_MEAN], 170000);
        assert_near(own->metrics[METRIC_UTILIZATION], 400.0 / 1200);
        assert_int_equal(case_phase_ns(own, 0), 3 * 170000);
        assert_int_equal(warns(own, "no recorded shape"), own->batch_size != 4);
        assert_false(warns(own, "asked for"));
        assert_int_equal(warns(own, "only net is timed, though it also calls tokenizer"),
                         !own->configuration->timed.name);
    }
    assert_near(cases->metrics[METRIC_THROUGHPUT], 4 / 170e-6);
    end(&subject);
}

int main(void) {
    /* Neither the user's cache nor their rules. */
    setenv("XDG_CACHE_HOME", "/dev/null", 1);
    setenv("XDG_CONFIG_HOME", "/dev/null", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_of_fixed_times),
        cmocka_unit_test(single_stream_compares_the_90th_percentile),
        cmocka_unit_test(a_slow_phase_is_traced_to_its_parameter),
        cmocka_unit_test(budgets_are_read_with_their_units),
        cmocka_unit_test(calls_and_ranges_include_their_gpu_work_but_not_the_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
