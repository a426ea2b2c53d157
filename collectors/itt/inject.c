/* Answers Intel's ITT calls with the ranges that NVTX's make. Every binary in the workload has its own
 * static part of ITT, and each asks us to fill its own slots. */
#include "core/collector.h"
#include "core/pause.h"
#include "core/window.h"
#include "core/writer.h"
#include "itt/handles.h"
#include "itt/spans.h"
#include "nvtx/ranges.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    char bytes[512];
} ShortName;

/* oneDNN names the making of a primitive just as it does the running, and totals go by name. */
static Text task_name(ShortName *room, const Text *domain, Text name) {
    if (!domain || !name.length || strcmp(domain->bytes, "dnnl::primitive::create") != 0)
        return name;
    snprintf(room->bytes, sizeof room->bytes, "create %.500s", name.bytes);
    return text_of(room->bytes);
}

static void begin_task(IttDomain *domain, IttId id, IttId parent, IttString *name) {
    (void)id, (void)parent;
    ShortName room;
    const Text *domain_name = itt_domain_name(domain);
    range_push(domain_name, task_name(&room, domain_name, itt_string_text(name)));
}

/* Looking the address up would take the loader's lock. */
static void begin_function_task(IttDomain *domain, IttId id, IttId parent, void *function) {
    (void)id, (void)parent;
    ShortName name;
    snprintf(name.bytes, sizeof name.bytes, "task at %p", function);
    range_push(itt_domain_name(domain), text_of(name.bytes));
}

static void end_task(IttDomain *domain) {
    range_pop(itt_domain_name(domain));
}

static void begin_span(SpanKind kind, const Text *domain, IttId id, Text name) {
    Span *span = span_open(span_key(kind, domain, id));
    if (!span)
        return;
    span->counts =
        kind == SPAN_FRAME && capture_window.limited && !collection_is_paused && window_iteration_begins();
    span->range = range_start(domain, name);
}

static void end_span(SpanKind kind, const Text *domain, IttId id) {
    Span span;
    if (!span_close(span_key(kind, domain, id), &span))
        return;
    range_end(span.range);
    if (span.counts)
        window_iteration_ended();
}

static void begin_overlapped_task(IttDomain *domain, IttId id, IttId parent, IttString *name) {
    (void)parent;
    begin_span(SPAN_TASK, itt_domain_name(domain), id, itt_string_text(name));
}

static void end_overlapped_task(IttDomain *domain, IttId id) {
    end_span(SPAN_TASK, itt_domain_name(domain), id);
}

static void begin_region(IttDomain *domain, IttId id, IttId parent, IttString *name) {
    (void)parent;
    begin_span(SPAN_REGION, itt_domain_name(domain), id, itt_string_text(name));
}

static void end_region(IttDomain *domain, IttId id) {
    end_span(SPAN_REGION, itt_domain_name(domain), id);
}

/* The rules take this name for an iteration of a loop that is named after the domain. */
static Text frame_name(ShortName *name, const Text *domain) {
    snprintf(name->bytes, sizeof name->bytes, "%.500s#frame", domain ? domain->bytes : "frames");
    return text_of(name->bytes);
}

static void begin_frame(IttDomain *domain, const IttId *id) {
    ShortName name;
    const Text *domain_name = itt_domain_name(domain);
    begin_span(SPAN_FRAME, domain_name, id ? *id : (IttId){0}, frame_name(&name, domain_name));
}

static void end_frame(IttDomain *domain, const IttId *id) {
    end_span(SPAN_FRAME, itt_domain_name(domain), id ? *id : (IttId){0});
}

static uint64_t timestamp(void) {
    return (uint64_t)now_ns();
}

static void submit_frame(IttDomain *domain, const IttId *id, uint64_t begin, uint64_t end) {
    (void)id;
    ShortName name;
    const Text *domain_name = itt_domain_name(domain);
    uint64_t now = timestamp();
    end = end == ITT_NO_TIMESTAMP ? now : end;
    if (begin <= end && end <= now)
        range_add(domain_name, frame_name(&name, domain_name), (int64_t)begin, (int64_t)end);
}

static void mark(IttDomain *domain, IttId id, IttString *name, int scope) {
    (void)id, (void)scope;
    range_mark(itt_domain_name(domain), itt_string_text(name));
}

static IttId event_on_this_thread(int event) {
    return (IttId){{(uint64_t)event, (uint64_t)pthread_self()}};
}

static int end_event(int event) {
    end_span(SPAN_EVENT, NULL, event_on_this_thread(event));
    return 0;
}

/* An event needs no end, and then lasts until it starts again. */
static int start_event(int event) {
    const Text *name = itt_event_name(event);
    end_event(event);
    if (name)
        begin_span(SPAN_EVENT, NULL, event_on_this_thread(event), *name);
    return 0;
}

static void name_thread(const char *name) {
    SpoolThread record = {.thread = (uint32_t)syscall(SYS_gettid)};
    writer_append(SPOOL_THREAD_NAME, &record, sizeof record, name);
}

static void pause_scope(int scope) {
    if (scope & ITT_SCOPE_HOST)
        collection_pause();
}

static void resume_scope(int scope) {
    if (scope & ITT_SCOPE_HOST)
        collection_resume();
}

#define HOOK(call, function) \
    { "__itt_" #call, (IttFunction)(function) }

static const struct {
    const char *name;
    IttFunction function;
} hooks[] = {
    HOOK(domain_create, itt_domain_create),
    HOOK(string_handle_create, itt_string_create),
    HOOK(task_begin, begin_task),
    HOOK(task_begin_fn, begin_function_task),
    HOOK(task_end, end_task),
    HOOK(task_begin_overlapped, begin_overlapped_task),
    HOOK(task_end_overlapped, end_overlapped_task),
    HOOK(region_begin, begin_region),
    HOOK(region_end, end_region),
    HOOK(frame_begin_v3, begin_frame),
    HOOK(frame_end_v3, end_frame),
    HOOK(frame_submit_v3, submit_frame),
    HOOK(get_timestamp, timestamp),
    HOOK(marker, mark),
    HOOK(event_create, itt_event_create),
    HOOK(event_start, start_event),
    HOOK(event_end, end_event),
    HOOK(thread_set_name, name_thread),
    HOOK(pause, collection_pause),
    HOOK(resume, collection_resume),
    HOOK(pause_scoped, pause_scope),
    HOOK(resume_scoped, resume_scope),
    HOOK(detach, collection_detach),
};

static IttFunction hook_for(const IttSlot *slot) {
    for (size_t i = 0; i < LENGTH(hooks); i++)
        if (!strcmp(hooks[i].name, slot->name))
            return hooks[i].function;
    return slot->unserved;
}

ENTRY_POINT void itt_fill_slots(IttGlobal *global, int groups) __asm__("__itt_api_init");

/* Every slot is set, or its calls would go on asking for a collector. */
void itt_fill_slots(IttGlobal *global, int groups) {
    bool is_recorded = collector_start();
    for (IttSlot *slot = global->slots; slot->name; slot++)
        *slot->pointer = is_recorded && slot->group & groups ? hook_for(slot) : slot->unserved;
}
