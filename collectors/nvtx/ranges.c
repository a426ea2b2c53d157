#include "nvtx/ranges.h"

#include "core/collector.h"
#include "core/pause.h"
#include "core/window.h"
#include "core/writer.h"
#include "nvtx/names.h"

#include <pthread.h>

#define UNRECORDED_RANGE (UINT64_C(1) << 63)

typedef struct {
    bool has_entered_window, has_iterations, has_skipped;
    struct {
        bool is_open, counts;
        const void *domain;
        int depth;
    } iteration; /* the outermost one */
    OpenRanges open;
} ThreadRanges;

static _Thread_local ThreadRanges this_thread;
static _Atomic uint64_t last_id;

/* The ranges that a child inherits are its parent's to record. */
static void disown_open_ranges(void) {
    this_thread.has_entered_window = true;
}

__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(NULL, NULL, disown_open_ranges);
}

static Writer *begin_annotation(ThreadWriter *slot, Text domain_name, Text name) {
    return writer_begin_in(slot,
                           sizeof(SpoolAnnotation) + writer_text_size(name) + writer_text_size(domain_name));
}

static void add_annotation(Writer *writer, SpoolKind kind, SpoolText name, SpoolAnnotation fields) {
    SpoolAnnotation *annotation = writer_record(writer, kind, sizeof *annotation, (Text){0});
    fields.record = annotation->record;
    fields.record.name = name;
    *annotation = fields;
}

static void record_at(int64_t time, SpoolKind kind, const void *domain, Text name, uint32_t range) {
    Text domain_name = name_of_handle(domain);
    Writer *writer = begin_annotation(writer_slot(), domain_name, name);
    if (!writer)
        return;
    SpoolText domain_text = writer_text(writer, domain_name), text = writer_text(writer, name);
    add_annotation(writer, kind, text, (SpoolAnnotation){.time = time ? time : now_ns(), domain_text, range});
    writer_commit(writer);
}

static void record_annotation(SpoolKind kind, const void *domain, Text name, uint32_t range) {
    record_at(0, kind, domain, name, range);
}

static bool can_be_short(const Writer *writer, const void *domain, int64_t time) {
    return !domain && (uint64_t)(time - writer->time_base) <= UINT32_MAX;
}

static void record_push(ThreadWriter *slot, const void *domain, Text name, uint32_t serial) {
    Text domain_name = name_of_handle(domain);
    Writer *writer = begin_annotation(slot, domain_name, name);
    if (!writer)
        return;
    SpoolText domain_text = writer_text(writer, domain_name), text = writer_text(writer, name);
    int64_t time = now_ns(); /* only now, which keeps our own work outside the range */
    if (can_be_short(writer, domain, time)) {
        SpoolShortPush *push = writer_record(writer, SPOOL_SHORT_PUSH, sizeof *push, (Text){0});
        push->record.name = text;
        push->offset_ns = (uint32_t)(time - writer->time_base);
        push->range = serial;
    } else {
        add_annotation(writer, SPOOL_PUSH, text, (SpoolAnnotation){.time = time, domain_text, serial});
        writer->time_base = time;
    }
    writer_commit(writer);
}

/* Every open range is listed, so that each later pop has its push. */
__attribute__((noinline)) static void enter_window(ThreadRanges *thread) {
    const OpenRanges *open = &thread->open;
    thread->has_entered_window = true;
    for (const OpenRange *range = open->named; range < open->named + open->count; range++)
        record_annotation(SPOOL_EARLIER_PUSH, range->domain, open_range_name(range), 0);
    for (const DomainStack *stack = open->stacks; stack < open->stacks + OPEN_DOMAINS; stack++)
        for (int i = 0; i < stack->unnamed; i++)
            record_annotation(SPOOL_EARLIER_PUSH, stack->domain, (Text){0}, 0);
}

static bool is_recording_at(ThreadRanges *thread, int64_t time) {
    if (!capture_window.limited)
        return true;
    if (!window_holds(time))
        return false;
    if (!thread->has_entered_window)
        enter_window(thread);
    return true;
}

static bool is_recording(ThreadRanges *thread) {
    return !capture_window.limited || is_recording_at(thread, now_ns());
}

static bool names_iteration(Text name) {
    static const char plain[] = "iteration", pytorch[] = "ProfilerStep#";
    return (name.length == strlen(plain) && !memcmp(name.bytes, plain, strlen(plain))) ||
           (name.length >= strlen(pytorch) && !memcmp(name.bytes, pytorch, strlen(pytorch)));
}

/* A loop is recorded even so, as it names the iterations that follow a resume. */
__attribute__((noinline)) static bool skip_in_pause(ThreadRanges *thread, const void *domain, Text name,
                                                    int depth) {
    static const char loop[] = "loop:";
    if (name.length >= strlen(loop) && !memcmp(name.bytes, loop, strlen(loop)))
        return false;
    thread->has_skipped = true;
    return open_ranges_skip(&thread->open, domain, depth);
}

__attribute__((noinline)) static int push_selectively(ThreadRanges *thread, const void *domain, Text name) {
    bool begins_iteration = capture_window.limited && !thread->iteration.is_open && names_iteration(name);
    bool is_paused = collection_is_paused;
    bool counts = begins_iteration && !is_paused && window_iteration_begins();
    bool recording = is_recording(thread);
    int depth = open_ranges_push(&thread->open, domain, name);
    thread->has_iterations |= begins_iteration;
    if (begins_iteration)
        thread->iteration = (__typeof__(thread->iteration)){true, counts, domain, depth};
    if (recording && !(is_paused && skip_in_pause(thread, domain, name, depth)))
        record_push(writer_slot(), domain, name, thread->open.last_serial);
    return depth;
}

/* Most runs have no window and no pause, and should not pay for them. */
__attribute__((flatten)) int range_push(const void *domain, Text name) {
    ThreadRanges *thread = THREAD_LOCAL_ADDRESS(this_thread);
    ThreadWriter *slot = writer_slot();
    if (capture_window.limited || collection_is_paused)
        return push_selectively(thread, domain, name);
    int depth = open_ranges_push(&thread->open, domain, name);
    record_push(slot, domain, name, thread->open.last_serial);
    return depth;
}

static void record_pop(ThreadWriter *slot, int depth, const void *domain, int64_t time) {
    Text domain_name = name_of_handle(domain);
    Writer *writer = writer_begin_in(slot, sizeof(SpoolMoment) + writer_text_size(domain_name));
    if (!writer)
        return;
    if (depth >= 0 && can_be_short(writer, domain, time)) {
        SpoolRecord *pop = writer_record(writer, SPOOL_SHORT_POP, sizeof *pop, (Text){0});
        pop->name = (uint32_t)(time - writer->time_base);
    } else {
        SpoolMoment *pop =
            writer_record(writer, depth < 0 ? SPOOL_STRAY_POP : SPOOL_POP, sizeof *pop, domain_name);
        pop->time = time;
    }
    writer_commit(writer);
}

__attribute__((noinline)) static int pop_selectively(ThreadRanges *thread, const void *domain, int64_t time) {
    bool recording = is_recording_at(thread, time);
    bool was_skipped = thread->has_skipped && open_ranges_take_skip(&thread->open, domain);
    int depth = open_ranges_pop(&thread->open, domain);
    if (recording && !was_skipped)
        record_pop(writer_slot(), depth, domain, time);
    if (thread->iteration.is_open && thread->iteration.domain == domain && thread->iteration.depth == depth) {
        thread->iteration.is_open = false;
        if (thread->iteration.counts)
            window_iteration_ended();
    }
    return depth;
}

__attribute__((flatten)) int range_pop(const void *domain) {
    int64_t time = now_ns();
    ThreadRanges *thread = THREAD_LOCAL_ADDRESS(this_thread);
    ThreadWriter *slot = writer_slot();
    if (capture_window.limited || thread->has_skipped)
        return pop_selectively(thread, domain, time);
    int depth = open_ranges_pop(&thread->open, domain);
    record_pop(slot, depth, domain, time);
    return depth;
}

const OpenRanges *ranges_now_open(void) {
    return &this_thread.open;
}

bool ranges_have_iterations(void) {
    return this_thread.has_iterations;
}

uint64_t range_start(const void *domain, Text name) {
    uint64_t id = ++last_id;
    if (collection_is_paused || !is_recording(&this_thread))
        return id | UNRECORDED_RANGE;
    record_annotation(SPOOL_RANGE_START, domain, name, (uint32_t)id);
    return id;
}

void range_end(uint64_t id) {
    SpoolAnnotation end = {.time = now_ns(), .range = (uint32_t)id};
    if (id && !(id & UNRECORDED_RANGE) && is_recording_at(&this_thread, end.time))
        writer_append(SPOOL_RANGE_END, &end, sizeof end, NULL);
}

void range_add(const void *domain, Text name, int64_t start, int64_t end) {
    if (collection_is_paused || !window_holds(start) || !window_holds(end))
        return;
    uint32_t id = (uint32_t)++last_id;
    record_at(start, SPOOL_RANGE_START, domain, name, id);
    record_at(end, SPOOL_RANGE_END, NULL, (Text){0}, id);
}

void range_mark(const void *domain, Text name) {
    if (!collection_is_paused && is_recording(&this_thread))
        record_annotation(SPOOL_MARK, domain, name, 0);
}
