/* The stored figures of random traces, against the definitions worked out one nanosecond at a time. */
#include "random_profile.h"
#include "unit.h"

#include <string.h>

enum { SEEDS = 40, LAUNCHES = 250 };

static GpuPart part_by_name(const RandomProfile *subject, const Event *event) {
    if (event->kind != EVENT_KERNEL)
        return event->kind == EVENT_COPY ? GPU_COPY : GPU_MEMSET;
    return strstr(trace_text(&subject->trace, event->name), "nccl") ? GPU_COMMUNICATION : GPU_COMPUTE;
}

/* Each nanosecond's part, for one device or for NO_ID all, and for one call or for NO_ID all work. */
static uint8_t *paint(const RandomProfile *subject, uint32_t device, uint32_t call) {
    uint8_t *parts = memory_new((size_t)subject->trace.run.duration_ns, 1);
    memset(parts, GPU_IDLE, (size_t)subject->trace.run.duration_ns);
    for (size_t id = 0; id < subject->trace.events.count; id++) {
        const Event *event = &subject->trace.events.items[id];
        if (kind_is_gpu_operation(event->kind) &&
            (call == NO_ID || subject->analysis.links[id].call == call) &&
            (device == NO_ID || analysis_track(&subject->analysis, id)->device == device))
            for (int64_t time = event->start; time < event->end; time++)
                parts[time] = MIN(parts[time], part_by_name(subject, event));
    }
    return parts;
}

static Account count_parts(const uint8_t *parts, int64_t start, int64_t end) {
    Account account = {0};
    for (int64_t time = start; time < end; time++)
        account.ns[parts[time]]++;
    return account;
}

static void the_account_adds_up_to_any_window(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomProfile subject;
        random_profile_init(&subject, seed, LAUNCHES);
        const Outline *outline = &profile_catalog(subject.profile)->outline;
        Summary summary = profile_summarize(subject.profile, &WHOLE_PROFILE);
        assert_int_equal(summary.totals.devices.count, 2);
        array_each (device, &summary.totals.devices) {
            uint8_t *parts = paint(&subject, device->device, NO_ID);
            Account expected = count_parts(parts, outline->window_start, outline->window_end);
            assert_memory_equal(&device->window, &expected, sizeof expected);
            for (int i = 0; i < 20; i++) {
                int64_t start = random_below(&subject.random, subject.trace.run.duration_ns);
                int64_t end =
                    start + random_below(&subject.random, subject.trace.run.duration_ns - start + 1);
                Account stored = profile_account(subject.profile, device->device, start, end);
                expected = count_parts(parts, start, end);
                assert_memory_equal(&stored, &expected, sizeof stored);
                assert_int_equal(account_total(&stored), end - start);
            }
            free(parts);
        }
        summary_free(&summary);
        random_profile_free(&subject);
    }
}

static void check_layers_add_up(const RandomProfile *subject, const Focus *focus) {
    int64_t expected = 0, by_layer = 0, by_operation = 0, by_type = 0;
    for (size_t id = 0; id < subject->trace.events.count; id++) {
        const Event *event = &subject->trace.events.items[id];
        const Links *links = &subject->analysis.links[id];
        uint32_t network =
            links->call == NO_ID ? NO_ID : subject->analysis.scopes[SCOPE_CALL].items[links->call].owner;
        if (kind_is_gpu_operation(event->kind) && (focus->call == NO_ID || links->call == focus->call) &&
            (focus->network == NO_ID || network == focus->network) &&
            (focus->iteration == NO_ID || links->iteration == focus->iteration))
            expected += overlap(event->start, event->end, focus->start, focus->end);
    }
    Summary summary = profile_summarize(subject->profile, focus);
    TypeTotalArray types = profile_type_totals(subject->profile, &summary.totals);
    array_each (layer, &summary.totals.layers)
        by_layer += layer->gpu_ns;
    array_each (operation, &summary.totals.operations)
        by_operation += operation->total_ns;
    array_each (type, &types)
        by_type += type->gpu_ns;
    assert_int_equal(by_layer, expected);
    assert_int_equal(by_operation, expected);
    assert_int_equal(by_type, expected);
    array_free(&types);
    summary_free(&summary);
}

static void layers_add_up_to_the_gpu_total_in_every_scope(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomProfile subject;
        random_profile_init(&subject, seed, LAUNCHES);
        for (int i = 0; i < 20; i++) {
            Focus focus = WHOLE_PROFILE;
            focus.layers_only = i % 2;
            if (i % 5 == 1)
                focus.call =
                    random_below(&subject.random, (int64_t)subject.analysis.scopes[SCOPE_CALL].count);
            if (i % 5 == 2)
                focus.iteration =
                    random_below(&subject.random, (int64_t)subject.analysis.scopes[SCOPE_ITERATION].count);
            if (i % 5 == 3)
                focus.network = random_below(&subject.random, (int64_t)subject.analysis.networks.count);
            if (i % 5 == 4) {
                focus.start = random_below(&subject.random, subject.trace.run.duration_ns);
                focus.end = focus.start + 1 +
                            random_below(&subject.random, subject.trace.run.duration_ns - focus.start);
            }
            check_layers_add_up(&subject, &focus);
        }
        random_profile_free(&subject);
    }
}

/* By the definition: the best source's innermost range around the launch, and 0 for none. */
static StringId expected_layer_range(const RandomProfile *subject, uint32_t launch_id) {
    const Event *launch = &subject->trace.events.items[launch_id];
    StringId best = 0;
    int best_source = SOURCE_KERNEL;
    for (const Event *event = subject->trace.events.items; event < launch; event++) {
        int source = !strncmp(trace_text(&subject->trace, event->name), "layer:", 6) ? SOURCE_ANNOTATION
                     : event->kind == EVENT_MODULE                                   ? SOURCE_MODULE
                     : event->kind == EVENT_OPERATOR                                 ? SOURCE_OPERATOR
                                                                                     : SOURCE_COUNT;
        if (event->track == launch->track && event->end > launch->start && source <= best_source) {
            best = event->name;
            best_source = source;
        }
    }
    return best;
}

static void each_operation_has_the_layer_around_its_launch(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomProfile subject;
        random_profile_init(&subject, seed, LAUNCHES);
        assert_true(subject.analysis.launches.count > LAUNCHES / 2);
        array_each (launch, &subject.analysis.launches) {
            const Event *operation = &subject.trace.events.items[launch->operation];
            assert_int_equal(operation->correlation, subject.trace.events.items[launch->launch].correlation);
            const Layer *layer =
                profile_layer(subject.profile, analysis_label(&subject.analysis, launch->operation)->layer);
            StringId range = expected_layer_range(&subject, launch->launch);
            assert_int_equal(layer->source == SOURCE_KERNEL, !range);
            assert_non_null(strstr(trace_text(&subject.trace, range ? range : operation->name),
                                   profile_string(subject.profile, layer->name)));
        }
        random_profile_free(&subject);
    }
}

static void check_bars_add_up(const Measure *measure) {
    int64_t gpu = 0, cpu = 0;
    for (int part = 0; part < GPU_PART_COUNT; gpu += measure->gpu[part++])
        assert_true(measure->gpu[part] >= 0);
    for (int part = 0; part < CPU_PART_COUNT; cpu += measure->cpu[part++])
        assert_true(measure->cpu[part] >= 0);
    assert_int_equal(gpu, measure->network_ns);
    assert_int_equal(cpu, measure->network_ns);
    assert_in_range(measure->network_ns, measure->cpu_ns, measure->latency_ns);
    assert_true(measure_efficiency(measure) <= 1);
}

static void both_bars_add_up_to_the_network_time(void **state) {
    (void)state;
    int queued_calls = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomProfile subject;
        random_profile_init(&subject, seed, LAUNCHES);
        check_bars_add_up(&profile_catalog(subject.profile)->outline.whole);
        array_each (network, &profile_catalog(subject.profile)->networks)
            check_bars_add_up(&network->total);
        Scope scope;
        for (uint32_t id = 0; profile_scope(subject.profile, SCOPE_ITERATION, id, &scope); id++)
            check_bars_add_up(&scope.measure);
        for (uint32_t id = 0; profile_scope(subject.profile, SCOPE_CALL, id, &scope); id++) {
            check_bars_add_up(&scope.measure);
            uint8_t *parts = paint(&subject, NO_ID, id);
            Account own = count_parts(parts, scope.start, scope_finish(&scope));
            assert_memory_equal(scope.measure.gpu, own.ns, GPU_ACTIVITY_COUNT * sizeof(int64_t));
            queued_calls += scope.measure.queued_ns > 0;
            free(parts);
        }
        random_profile_free(&subject);
    }
    assert_true(queued_calls > SEEDS);
}

static void scanning_everything_gives_the_stored_totals(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomProfile subject;
        random_profile_init(&subject, seed, LAUNCHES);
        Focus everything = WHOLE_PROFILE;
        everything.end = subject.trace.run.duration_ns + 1;
        Summary stored = profile_summarize(subject.profile, &WHOLE_PROFILE);
        Summary scanned = profile_summarize(subject.profile, &everything);
        assert_int_equal(scanned.totals.names.count, stored.totals.names.count);
        assert_memory_equal(scanned.totals.names.items, stored.totals.names.items,
                            stored.totals.names.count * sizeof(NameTotal));
        assert_memory_equal(&scanned.measure, &profile_catalog(subject.profile)->outline.whole,
                            sizeof(Measure));
        assert_int_equal(scanned.totals.layers.count, stored.totals.layers.count);
        for (size_t i = 0; i < stored.totals.layers.count; i++) {
            const LayerTotal *a = &scanned.totals.layers.items[i], *b = &stored.totals.layers.items[i];
            assert_true(a->layer == b->layer && a->calls == b->calls && a->gpu_ns == b->gpu_ns &&
                        a->cpu_ns == b->cpu_ns);
        }
        summary_free(&stored);
        summary_free(&scanned);
        random_profile_free(&subject);
    }
}

static void each_range_knows_the_work_it_launched(void **state) {
    (void)state;
    RandomProfile subject;
    random_profile_init(&subject, 1, 4 * LAUNCHES);
    for (uint32_t id = 0; id < subject.trace.events.count; id++) {
        const Event *range = &subject.trace.events.items[id];
        StoredEvent stored;
        if (!kind_is_host_range(range->kind) || range->start == range->end)
            continue;
        GpuWork expected = {0};
        array_each (launch, &subject.analysis.launches) {
            const Event *call = &subject.trace.events.items[launch->launch];
            const Event *operation = &subject.trace.events.items[launch->operation];
            if (call < range || call->track != range->track || call->start >= range->end)
                continue;
            expected.start = expected.operations++ ? MIN(expected.start, operation->start) : operation->start;
            expected.end = MAX(expected.end, operation->end);
            expected.total_ns += operation->end - operation->start;
        }
        assert_true(profile_event_at(subject.profile, (Place){subject.analysis.links[id].lane, range->start},
                                     &stored));
        assert_memory_equal(&stored.work, &expected, sizeof expected);
        assert_in_range(stored.children_ns, 0, stored.end - stored.start);
    }
    random_profile_free(&subject);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_account_adds_up_to_any_window),
        cmocka_unit_test(layers_add_up_to_the_gpu_total_in_every_scope),
        cmocka_unit_test(each_operation_has_the_layer_around_its_launch),
        cmocka_unit_test(both_bars_add_up_to_the_network_time),
        cmocka_unit_test(scanning_everything_gives_the_stored_totals),
        cmocka_unit_test(each_range_knows_the_work_it_launched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
