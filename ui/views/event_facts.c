#include "views/event_facts.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void append_event_title(Buffer *out, Profile *profile, const StoredEvent *event) {
    const Label *label = profile_label(profile, event->label);
    const char *title = profile_string(profile, label->title);
    Scope iteration;
    if (label->flags & FLAG_ITERATION && !strchr(title, '#') &&
        profile_scope(profile, SCOPE_ITERATION, event->iteration, &iteration))
        buffer_printf(out, "%s %" PRIu32, title, iteration.number);
    else
        buffer_printf(out, "%s%s", label->flags & FLAG_PREDICT ? "◆ " : "", title);
}

static void add_kind(Facts *facts, Profile *profile, const Label *label) {
    static const char *const kinds[EVENT_KIND_COUNT] = {
        "function", "Python frame", "module", "operator", "runtime call", "driver call",     "mark",
        "overhead", "kernel",       "copy",   "memset",   "GPU range",    "wait on the GPU",
    };
    if (label->flags & FLAG_PREDICT)
        facts_add(facts, "kind", "predict function");
    else if (label->row == ROW_LOOPS)
        facts_add(facts, "kind", label->flags & FLAG_ITERATION ? "iteration" : "loop");
    else if (label->row == ROW_LAYERS && label->kind != EVENT_OPERATOR && label->layer != NO_ID)
        facts_add(facts, "kind", "%s layer",
                  profile_string(profile, profile_layer(profile, label->layer)->type));
    else if (label->category != CATEGORY_OTHER &&
             (label->kind == EVENT_KERNEL || label->kind == EVENT_OPERATOR))
        facts_add(facts, "kind", "%s %s", category_names[label->category], kinds[label->kind]);
    else
        facts_add(facts, "kind", "%s", kinds[label->kind]);
}

static void add_comparison(Facts *facts, const char *key, int64_t ns, int64_t median_ns) {
    double change = ratio_of(ns, median_ns) - 1;
    if (median_ns > 0 && ns != median_ns)
        facts_add(facts, key, "%s%s", change > 0 ? "+" : "-",
                  format_percent(fabs(change), 0).text + (fabs(change) < 0.005));
}

static void add_gpu_time(Facts *facts, const Measure *measure) {
    int64_t count = measure->kernels ? measure->kernels : measure->operations;
    if (count)
        facts_add(facts, "GPU", "%s in %s %s%s", format_duration(measure->gpu_ns).text,
                  format_count(count).text, measure->kernels ? "kernel" : "operation", plural(count));
}

static void add_call(Facts *facts, Profile *profile, const Scope *call) {
    const Network *network = &profile_catalog(profile)->networks.items[call->owner];
    const Measure *measure = &call->measure;
    facts_add(facts, "call", "%" PRIu32 " of %" PRId64, call->number, network->calls);
    facts_add(facts, "CPU", "%s", format_duration(measure->cpu_ns).text);
    add_gpu_time(facts, measure);
    if (measure_efficiency(measure) >= 0)
        facts_add(facts, "efficiency", "%s", format_percent(measure_efficiency(measure), 0).text);
    facts_add(facts, "network time", "%s of %s's %s", format_duration(measure->network_ns).text,
              call->entry_name ? profile_string(profile, call->entry_name) : "the run",
              format_duration(call->entry_ns).text);
    if (measure->queued_ns)
        facts_add(facts, "queued", "%s", format_duration(measure->queued_ns).text);
    add_comparison(facts, "against the median call", measure->network_ns, network->median_ns);
}

static void add_iteration(Facts *facts, Profile *profile, const Scope *iteration) {
    const Loop *loop = &profile_catalog(profile)->loops.items[iteration->owner];
    facts_add(facts, profile_string(profile, loop->name), "%" PRIu32 " of %" PRId64 "%s", iteration->number,
              loop->last_number, iteration->warmup ? ", warm-up" : "");
    facts_add(facts, "duration", "%s", format_duration(iteration->measure.cpu_ns).text);
    add_gpu_time(facts, &iteration->measure);
    add_comparison(facts, "against the median", iteration->measure.cpu_ns, loop->median_ns);
}

static void add_own_time(Facts *facts, const StoredEvent *event, const Label *label) {
    if (label->kind != EVENT_MARK)
        facts_add(facts, "duration", "%s", format_duration(event->end - event->start).text);
    if (event->children_ns)
        facts_add(facts, "self", "%s", format_duration(event->end - event->start - event->children_ns).text);
    if (event->work.operations)
        facts_add(facts, "GPU", "%s in %s operation%s", format_duration(event->work.total_ns).text,
                  format_count(event->work.operations).text, plural(event->work.operations));
    if (event->work.operations && kind_is_api_call(label->kind))
        facts_add(facts, "launch delay", "%s", format_duration(event->work.start - event->start).text);
    if (kind_is_gpu_operation(label->kind))
        facts_add(facts, "launch delay", "%s",
                  event->parent.lane == NO_ID ? "unknown"
                                              : format_duration(event->start - event->parent.start).text);
}

static void add_dimensions(Facts *facts, const char *key, const uint32_t size[3]) {
    if (size[0])
        facts_add(facts, key, "%" PRIu32 "×%" PRIu32 "×%" PRIu32, size[0], size[1], size[2]);
}

void add_detail_facts(Facts *facts, Profile *profile, const Label *label, int64_t duration_ns) {
    const Detail *detail = profile_detail(profile, label->detail);
    add_dimensions(facts, "grid", detail->grid);
    add_dimensions(facts, "block", detail->block);
    if (detail->registers)
        facts_add(facts, "registers", "%" PRIu32, detail->registers);
    if (detail->registers || detail->shared_bytes)
        facts_add(facts, "shared memory", "%s", format_bytes(detail->shared_bytes).text);
    if (detail->bytes > 0)
        facts_add(facts, "size", "%s", format_bytes(detail->bytes).text);
    if (detail->bytes > 0 && duration_ns)
        facts_add(facts, "bandwidth", "%.2f GB/s", ratio_of(detail->bytes, duration_ns));
    if (detail->shapes)
        facts_add(facts, "shapes", "%s", profile_string(profile, detail->shapes));
    if (detail->domain)
        facts_add(facts, "domain", "%s", profile_string(profile, detail->domain));
}

Facts event_facts(Profile *profile, const StoredEvent *event) {
    const Label *label = profile_label(profile, event->label);
    Facts facts = {0};
    Scope call, iteration;
    bool in_call = profile_scope(profile, SCOPE_CALL, event->call, &call);
    bool in_iteration = profile_scope(profile, SCOPE_ITERATION, event->iteration, &iteration);
    add_kind(&facts, profile, label);
    if (label->flags & FLAG_UNCLOSED)
        facts_add(&facts, "note", "it never ended");
    if (label->flags & FLAG_PREDICT && in_call)
        add_call(&facts, profile, &call);
    else if (label->flags & FLAG_ITERATION && in_iteration)
        add_iteration(&facts, profile, &iteration);
    else
        add_own_time(&facts, event, label);

    const Layer *layer = label->layer == NO_ID ? NULL : profile_layer(profile, label->layer);
    if (layer && layer->source != SOURCE_KERNEL && !(label->flags & FLAG_LAYER))
        facts_add(&facts, "layer", "%s", profile_string(profile, layer->name));
    int64_t resolution = MAX((event->end - event->start) / 100, 1);
    facts_add(&facts, "start", "%s", format_time(event->start, resolution).text);
    facts_add(&facts, "end", "%s", format_time(event->end, resolution).text);
    add_detail_facts(&facts, profile, label, event->end - event->start);
    if (layer && layer->shape && label->row == ROW_LAYERS && label->kind != EVENT_OPERATOR)
        facts_add(&facts, "input", "%s", profile_string(profile, layer->shape));
    if (in_iteration && !(label->flags & FLAG_ITERATION))
        facts_add(&facts, "iteration", "%" PRIu32, iteration.number);
    if (in_call && !(label->flags & FLAG_PREDICT))
        facts_add(&facts, "in", "%s call %" PRIu32,
                  profile_string(profile, profile_catalog(profile)->networks.items[call.owner].name),
                  call.number);
    facts_add(&facts, "name", "%s", label->name ? profile_string(profile, label->name) : "(none)");
    return facts;
}
