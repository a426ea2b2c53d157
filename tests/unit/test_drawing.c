/* What the timeline is drawn from, against brute force over the events in memory. */
#include "random_profile.h"
#include "store/store.h"
#include "unit.h"

enum { SEEDS = 4, LAUNCHES = 4000, COLUMNS = 90 };

typedef ARRAY(uint32_t) EventIds;

typedef struct {
    int64_t busy, largest;
    uint32_t label;
    int events;
} Slice;

static EventIds events_of(const RandomProfile *subject, uint32_t lane) {
    EventIds ids = {0};
    for (uint32_t id = 0; id < subject->trace.events.count; id++)
        if (subject->analysis.links[id].lane == lane)
            array_push(&ids, id);
    return ids;
}

static Slice brute_force(const RandomProfile *subject, const EventIds *ids, int64_t start, int64_t end) {
    Slice slice = {.largest = -1, .label = NO_ID};
    array_each (id, ids) {
        const Event *event = &subject->trace.events.items[*id];
        int64_t inside = overlap(event->start, event->end, start, end);
        if (!inside && (event->start < start || event->start >= end))
            continue;
        slice.events++;
        slice.busy += inside;
        if (inside > slice.largest) {
            slice.largest = inside;
            slice.label = subject->analysis.links[*id].label;
        }
    }
    return slice;
}

static int64_t time_near_an_event(RandomProfile *subject, const EventIds *ids) {
    return ids->count
               ? subject->trace.events.items[ids->items[random_below(&subject->random, (int64_t)ids->count)]]
                     .start
               : 0;
}

static void the_pyramid_agrees_with_brute_force(void **state) {
    (void)state;
    int stored_tiles = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomProfile subject;
        random_profile_init(&subject, seed, LAUNCHES);
        for (uint32_t lane = 0; lane < subject.analysis.lanes.count; lane++) {
            EventIds ids = events_of(&subject, lane);
            for (int level = 0; level <= top_level(subject.trace.run.duration_ns); level++) {
                int64_t position = time_near_an_event(&subject, &ids) >> (level + TILE_SHIFT),
                        width = (int64_t)1 << level;
                int64_t start = tile_start(level, position);
                Bucket buckets[TILE_BUCKETS];
                bool stored = store_tile(subject.profile, lane, level, position, buckets);
                assert_int_equal(
                    stored, brute_force(&subject, &ids, start, start + TILE_BUCKETS * width).events > 256);
                stored_tiles += stored;
                for (int i = 0; stored && i < TILE_BUCKETS; i++) {
                    Slice slice = brute_force(&subject, &ids, start + i * width, start + (i + 1) * width);
                    assert_int_equal(buckets[i].label, slice.label);
                    assert_int_equal(buckets[i].several, slice.events > 1);
                    assert_int_equal(buckets[i].busy,
                                     MAX((slice.busy * FULL_SHARE + width / 2) / width, slice.events > 0));
                }
            }
            array_free(&ids);
        }
        random_profile_free(&subject);
    }
    assert_true(stored_tiles > 100);
}

static void cells_agree_with_brute_force_at_any_zoom(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomProfile subject;
        random_profile_init(&subject, seed, LAUNCHES);
        Renderer *renderer = renderer_new(subject.profile);
        for (uint32_t lane = 0; lane < subject.analysis.lanes.count; lane++) {
            EventIds ids = events_of(&subject, lane);
            for (int64_t cell_ns = 1; cell_ns < subject.trace.run.duration_ns;
                 cell_ns = drawable_cell_ns(cell_ns * 5 / 2)) {
                int64_t first = time_near_an_event(&subject, &ids) / cell_ns - COLUMNS / 2;
                Bucket cells[COLUMNS];
                renderer_draw(renderer, lane, cell_ns, first, COLUMNS, cells);
                for (int i = 0; i < COLUMNS; i++) {
                    Slice slice =
                        brute_force(&subject, &ids, (first + i) * cell_ns, (first + i + 1) * cell_ns);
                    assert_int_equal(cells[i].busy > 0, slice.events > 0);
                    assert_true(llabs(cells[i].busy * cell_ns - slice.busy * FULL_SHARE) <= 2 * cell_ns);
                    if (slice.events == 1 || slice.largest * 4 >= cell_ns * 3)
                        assert_int_equal(cells[i].label, slice.label);
                }
            }
            array_free(&ids);
        }
        renderer_free(renderer);
        random_profile_free(&subject);
    }
}

static void no_counter_spike_is_lost(void **state) {
    (void)state;
    RandomProfile subject;
    random_profile_init(&subject, 1, LAUNCHES);
    const Trace *trace = &subject.trace;
    for (int64_t cell_ns = 1; cell_ns < trace->run.duration_ns;
         cell_ns = drawable_cell_ns(cell_ns * 3 / 2 + 1)) {
        int64_t near =
            trace->samples.items[random_below(&subject.random, (int64_t)trace->samples.count)].time;
        int64_t first = MAX(near / cell_ns - COLUMNS / 2, 0), peaks[COLUMNS];
        profile_counter_peaks(subject.profile, 0, cell_ns, first, COLUMNS, peaks);
        for (int64_t i = 0; i < COLUMNS && (first + i) * cell_ns <= trace->run.duration_ns; i++) {
            int64_t start = (first + i) * cell_ns, carried = -1, inside = -1;
            array_each (sample, &trace->samples) {
                carried = sample->time <= start ? sample->value : carried;
                inside = sample->time >= start && sample->time < start + cell_ns ? MAX(inside, sample->value)
                                                                                 : inside;
            }
            assert_int_equal(peaks[i], MAX(carried, inside));
        }
    }
    random_profile_free(&subject);
}

static void search_visits_every_match_once_in_either_direction(void **state) {
    (void)state;
    RandomProfile subject;
    random_profile_init(&subject, 2, LAUNCHES / 10);
    Filter filter = {0};
    assert_true(filter_parse(&filter, "GEMM >5ns"));
    int expected = 0;
    array_each (event, &subject.trace.events)
        expected += event->name == trace_string(&subject.trace, "gemm") && event->end - event->start >= 5;
    assert_true(expected > 10);
    for (Direction direction = BACKWARD; direction <= FORWARD; direction += 2) {
        SearchTerms terms = {{&filter}, 0, (uint32_t)subject.analysis.lanes.count};
        StoredEvent from = {.start = direction == FORWARD ? -1 : LONGEST_PROFILE_NS}, next;
        int found = 0;
        for (; profile_search(subject.profile, &terms, &from, direction, &next); from = next, found++)
            assert_true((next.start - from.start) * direction >= 0);
        assert_int_equal(found, expected);
    }
    filter_free(&filter);
    random_profile_free(&subject);
}

static void a_filter_passes_over_only_lanes_without_its_name(void **state) {
    (void)state;
    RandomProfile subject;
    random_profile_init(&subject, 2, LAUNCHES / 10);
    Filter filter = {0};
    for (uint32_t id = 0; id < subject.trace.events.count; id++) {
        assert_true(
            filter_parse(&filter, trace_text(&subject.trace, analysis_label(&subject.analysis, id)->name)));
        assert_true(filter_may_accept(&filter, subject.profile, subject.analysis.links[id].lane));
    }
    for (uint32_t lane = 0; lane < subject.analysis.lanes.count; lane++) {
        assert_true(filter_parse(&filter, "absent"));
        assert_false(filter_may_accept(&filter, subject.profile, lane));
        assert_true(filter_parse(&filter, "GEMM"));
        assert_int_equal(filter_may_accept(&filter, subject.profile, lane),
                         subject.analysis.lanes.items[lane].row == ROW_STREAM);
    }
    filter_free(&filter);
    random_profile_free(&subject);
}

static bool stop_at_once(void *calls) {
    return ++*(int *)calls;
}

static void an_interrupted_query_leaves_nothing_behind(void **state) {
    (void)state;
    RandomProfile subject;
    random_profile_init(&subject, 3, 2 * LAUNCHES);
    Filter everything = {.least_ns = 1}, nothing = {.least_ns = INT32_MAX};
    Renderer *renderer = renderer_new(subject.profile);
    renderer_set_filter(renderer, &everything);
    int calls = 0;
    profile_on_progress(subject.profile, stop_at_once, &calls);
    SearchTerms terms = {{&nothing}, 0, (uint32_t)subject.analysis.lanes.count};
    assert_false(
        profile_search(subject.profile, &terms, &(StoredEvent){.start = -1}, FORWARD, &(StoredEvent){0}));
    assert_int_equal(calls, 1);

    Bucket cell;
    int64_t cell_ns = drawable_cell_ns(subject.trace.run.duration_ns);
    renderer_draw(renderer, 0, cell_ns, 0, 1, &cell);
    assert_int_equal(cell.busy, 0);
    assert_true(profile_take_interruption(subject.profile));
    profile_on_progress(subject.profile, NULL, NULL);
    renderer_draw(renderer, 0, cell_ns, 0, 1, &cell);
    assert_true(cell.busy > 0);
    renderer_free(renderer);
    random_profile_free(&subject);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pyramid_agrees_with_brute_force),
        cmocka_unit_test(cells_agree_with_brute_force_at_any_zoom),
        cmocka_unit_test(an_interrupted_query_leaves_nothing_behind),
        cmocka_unit_test(a_filter_passes_over_only_lanes_without_its_name),
        cmocka_unit_test(no_counter_spike_is_lost),
        cmocka_unit_test(search_visits_every_match_once_in_either_direction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
