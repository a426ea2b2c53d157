/* The sampler's bookkeeping, fed with hand-made ring buffers. */
#include "base/system.h"
#include "dlperf/hotspots.h"
#include "record/sampling/perf_events.h"
#include "record/sampling/session.h"
#include "record/spool_folder.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

/* No process has this id, so /proc adds nothing. */
enum { RING_BYTES = 1024, PID = 1 << 30, MS = 1000000, START = 1000 * MS };

typedef struct {
    struct perf_event_mmap_page controls[2];
    uint64_t data[2][RING_BYTES / sizeof(uint64_t)];
    PerfRings rings;
    char *folder;
    SampleLog log;
    Session session;
    ARRAY(SpoolEntry) entries;
} Rig;

static int set_up(void **state) {
    Rig *rig = *state = memory_new(1, sizeof *rig);
    rig->folder = memory_format("%s/dlperf-test-XXXXXX", temporary_folder());
    if (!mkdtemp(rig->folder) || !sample_log_open(&rig->log, rig->folder, 0))
        return 1;
    for (int i = 0; i < 2; i++)
        array_push(&rig->rings, (PerfRing){&rig->controls[i], (const uint8_t *)rig->data[i], RING_BYTES});
    session_init(&rig->session, &rig->log, rig->folder, 2, 0);
    return 0;
}

static int tear_down(void **state) {
    Rig *rig = *state;
    spool_folder_delete(rig->folder);
    free(rig->folder);
    array_free(&rig->rings);
    array_free(&rig->entries);
    free(rig);
    return 0;
}

static void put_bytes(Rig *rig, int ring, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)rig->data[ring])[rig->controls[ring].data_head++ % RING_BYTES] =
            ((const uint8_t *)bytes)[i];
}

static void put(Rig *rig, int ring, struct perf_event_header header, uint32_t thread, int64_t ms,
                const void *body, size_t size) {
    const PerfOrigin origin = {PID, PID + thread, START + ms * MS};
    header.size = (uint16_t)(sizeof header + sizeof origin + size);
    put_bytes(rig, ring, &header, sizeof header);
    put_bytes(rig, ring, &origin, header.type == PERF_RECORD_SAMPLE ? sizeof origin : 0);
    put_bytes(rig, ring, body, size);
    put_bytes(rig, ring, &origin, header.type == PERF_RECORD_SAMPLE ? 0 : sizeof origin);
}

static void put_switch(Rig *rig, int ring, uint32_t thread, int64_t ms, bool is_out) {
    put(rig, ring,
        (struct perf_event_header){PERF_RECORD_SWITCH, is_out ? PERF_RECORD_MISC_SWITCH_OUT : 0, 0}, thread,
        ms, NULL, 0);
}

static void put_loss(Rig *rig, int ring, int64_t ms, uint64_t count) {
    const uint64_t body[] = {0, count};
    put(rig, ring, (struct perf_event_header){.type = PERF_RECORD_LOST}, 0, ms, body, sizeof body);
}

/* Every register holds the address, and the stack is empty. */
static void put_sample(Rig *rig, int ring, int64_t ms, uint64_t address) {
    uint64_t body[64] = {PERF_SAMPLE_REGS_ABI_64};
    size_t registers = (size_t)__builtin_popcountll(SAMPLED_REGISTERS);
    for (size_t i = 1; i <= registers; i++)
        body[i] = address;
    put(rig, ring, (struct perf_event_header){PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 0}, 0, ms, body,
        (registers + 2) * sizeof *body);
}

static void put_mapping(Rig *rig, int ring, int64_t ms, uint64_t start, uint64_t length, const char *path) {
    struct {
        uint32_t pid, tid;
        uint64_t start, length, offset;
        char path[16];
    } body = {PID, PID, start, length, 0, ""};
    snprintf(body.path, sizeof body.path, "%s", path);
    put(rig, ring, (struct perf_event_header){.type = PERF_RECORD_MMAP}, 0, ms, &body, sizeof body);
}

static void drain(Rig *rig, int64_t ms) {
    session_drain(&rig->session, &rig->rings, START + ms * MS);
}

/* Ends the session, and reads what it wrote. */
static SpoolSampling finish(Rig *rig, int64_t ms) {
    drain(rig, ms);
    session_finish(&rig->session);
    sample_log_close(&rig->log);
    char *path = memory_format("%s/" SPOOL_SAMPLE_FILE, rig->folder);
    FILE *file = fopen(path, "re");
    free(path);
    SpoolSampling header = {0};
    assert_true(file && fread(&header, sizeof header, 1, file));
    for (SpoolEntry entry; file && fread(&entry, sizeof entry, 1, file);
         fseek(file, entry.text_length, SEEK_CUR))
        array_push(&rig->entries, entry);
    assert_true(file && !fclose(file));
    return header;
}

/* The one with this index among those of its kind, or a zeroed one. */
static SpoolEntry entry_at(const Rig *rig, SpoolEntryKind kind, uint32_t index) {
    array_each (entry, &rig->entries)
        if (entry->kind == kind && !index--)
            return *entry;
    return (SpoolEntry){0};
}

static void losses_add_up_and_samples_survive_the_end_of_the_ring(void **state) {
    Rig *rig = *state;
    for (int ms = 0; ms < 50; ms++) {
        put_loss(rig, ms % 2, ms, (uint64_t)ms);
        put_sample(rig, ms % 2, ms, 0x1000);
        drain(rig, ms);
    }
    assert_int_equal(finish(rig, 50).lost, 49 * 50 / 2);
    for (uint32_t i = 0; i < 50; i++)
        assert_int_equal(entry_at(rig, ENTRY_SAMPLE, i).value, START + (int64_t)i * MS);
    assert_int_equal(entry_at(rig, ENTRY_SAMPLE, 50).kind, 0);
    assert_true(rig->controls[0].data_tail > RING_BYTES &&
                rig->controls[0].data_tail == rig->controls[0].data_head);
}

static void an_address_is_read_against_what_was_mapped_at_the_time(void **state) {
    Rig *rig = *state;
    put_mapping(rig, 1, 1, 0x1000, 0x3000, "/absent/one");
    put_mapping(rig, 1, 3, 0x2000, 0x1000, "/absent/two");
    put_sample(rig, 0, 2, 0x2010);
    put_sample(rig, 0, 4, 0x2010);
    put_sample(rig, 1, 5, 0x3010);
    put_sample(rig, 1, 9, 0x3010); /* after the last drain */
    finish(rig, 8);
    SpoolEntry frames[3];
    for (uint32_t i = 0; i < LENGTH(frames); i++)
        frames[i] = entry_at(rig, ENTRY_FRAME, entry_at(rig, ENTRY_SAMPLE, i).frame);
    assert_true(frames[0].value == 0x1010 && frames[1].value == 0x10 && frames[2].value == 0x2010);
    assert_true(frames[0].code == frames[2].code && frames[0].code != frames[1].code);
    assert_int_equal(entry_at(rig, ENTRY_SAMPLE, 3).kind, 0);
}

static void switches_give_cpu_use_and_concurrency(void **state) {
    Rig *rig = *state;
    put_switch(rig, 0, 0, 0, false);
    put_switch(rig, 1, 1, 6, false);
    put_switch(rig, 0, 0, 13, true);
    put_switch(rig, 0, 1, 15, false); /* its switch away from the other CPU was lost */
    put_switch(rig, 0, 1, 18, true);
    finish(rig, 30);
    int64_t ns[3] = {0}, use[2][3] = {{-1, -1, -1}, {-1, -1, -1}};
    array_each (entry, &rig->entries) {
        if (entry->kind == ENTRY_CONCURRENCY)
            ns[entry->threads_running] += entry->amount;
        if (entry->kind == ENTRY_COUNTER && entry->variety == COUNTER_CPU_USE)
            use[entry->thread][(entry->value - START) / USAGE_TICK_NS] = entry->amount;
    }
    assert_memory_equal(ns, ((int64_t[]){12 * MS, 11 * MS, 7 * MS}), sizeof ns);
    assert_memory_equal(use, ((int64_t[]){100, 30, 0, 40, 80, 0}), sizeof use);
}

static void the_log_forgets_frames_and_stops_at_its_limit(void **state) {
    enum { FRAMES = 300000 };
    Rig *rig = *state;
    rig->log.most_bytes = 1 << 20;
    for (uint32_t i = 0; i < FRAMES; i++)
        assert_int_equal(sample_log_frame(&rig->log, NO_ID, 0, i), i);
    assert_true(pool_count(&rig->log.recent_frames) < FRAMES / 2);
    assert_int_equal(finish(rig, 0).stop_errno, SPOOL_AT_SIZE_LIMIT);
    assert_in_range(rig->entries.count * sizeof(SpoolEntry), 1 << 19, 3 << 19);
}

static void line_tables_of_both_forms_are_read(void **state) {
    (void)state;
    /* Two units one line on, one with no line, and three units 100 lines back. */
    const uint8_t pairs[] = {4, 1, 2, 0x80, 6, 0x9c};
    const uint8_t locations[] = {0x80 | 11 << 3 | 1, 4, 9, 0x80 | 15 << 3, 0x80 | 13 << 3 | 2, 64 | 9, 3};
    const uint32_t lines[] = {500, 501, 501, 501, 401, 401, 401};
    for (int i = 0; i < (int)LENGTH(lines); i++) {
        assert_int_equal(python_line(python_layout(10), pairs, sizeof pairs, 500, i - 1), lines[i]);
        assert_int_equal(python_line(python_layout(12), locations, sizeof locations, 500, i - 1), lines[i]);
    }
    assert_null(python_layout(9));
}

static void short_names_keep_one_scope(void **state) {
    (void)state;
    static const char *const names[][2] = {
        {"main", "main"},
        {"load.<locals>.<lambda>", "load.<locals>.<lambda>"},
        {"at::_ops::mm::call(at::Tensor const&, at::Tensor const&)", "mm::call"},
        {"void at::native::(anonymous namespace)::fill<float, 2>(float*, long)", "native::fill"},
        {"std::vector<int, std::allocator<int> >::size() const", "vector::size"},
        {"a::run(int) const::{lambda(long)#1}::operator()(long) const", "lambda::operator()"},
        {"bool operator< <int>(Box<int>, Box<int>)", "operator<"},
        {"operator new(unsigned long)", "operator new"},
    };
    for (size_t i = 0; i < LENGTH(names); i++) {
        Buffer name = {0};
        append_short_function_name(&name, names[i][0]);
        assert_string_equal(buffer_text(&name), names[i][1]);
        array_free(&name);
    }
}

#define WITH_RIG(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_RIG(losses_add_up_and_samples_survive_the_end_of_the_ring),
        WITH_RIG(an_address_is_read_against_what_was_mapped_at_the_time),
        WITH_RIG(switches_give_cpu_use_and_concurrency),
        WITH_RIG(the_log_forgets_frames_and_stops_at_its_limit),
        cmocka_unit_test(line_tables_of_both_forms_are_read),
        cmocka_unit_test(short_names_keep_one_scope),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
