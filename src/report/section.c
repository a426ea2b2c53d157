/* What each section of a report holds. The keys are a public interface: add, never rename. */
#include "report/findings.h"
#include "report/sample_sections.h"
#include "report/values.h"

#include <inttypes.h>
#include <string.h>

const char *const report_section_names[] = {
    "profile",   "anomalies",      "findings", "checks",   "devices",   "idle_causes", "ranks",
    "loops",     "slow_iteration", "networks", "phases",   "op_types",  "layers",      "kernels",
    "api_calls", "ranges",         "sampling", "hotspots", "hot_lines", "concurrency"};

static Value name(const Report *report, StringId id) {
    return word(profile_string(report->profile, id));
}

static bool has_gpu_data(const Report *report) {
    return profile_catalog(report->profile)->devices.count;
}

/* With no GPU data, GPU time is unknown and not zero. */
static Value gpu_duration(const Report *report, int64_t ns) {
    return duration(has_gpu_data(report) ? ns : UNKNOWN);
}

/* A narrowed report adds up events, and so has none of the layers that the input states. */
static StatedLayers stated_layers(const Report *report) {
    const Totals *totals = &report->summary.totals;
    return totals->operations.count ? STATED_NONE : profile_catalog(report->profile)->run.stated_layers;
}

static Value layer_gpu(const Report *report, int64_t ns) {
    StatedLayers stated = stated_layers(report);
    return stated ? duration(stated == STATED_WITH_TIMES ? ns : UNKNOWN) : gpu_duration(report, ns);
}

static Value layer_cpu(const Report *report, int64_t ns) {
    return duration(stated_layers(report) ? UNKNOWN : ns);
}

static void build_profile(Report *report) {
    static const Field fields[] = {{"source", "Source"},           {"command", "Command"},
                                   {"duration_ns", "Duration"},    {"events", "Events"},
                                   {"processes", "Processes"},     {"complete", "Complete"},
                                   {"exit_status", "Exit status"}, {"synthetic", "Synthetic"}};
    const Catalog *catalog = profile_catalog(report->profile);
    const Run *run = &catalog->run;
    Section *section = BEGIN_SECTION(report, SECTION_PROFILE, "Profile", fields);
    ADD_ROW(section, name(report, run->source), name_or_null(report, run->command),
            duration(run->stated_layers && !run->events ? UNKNOWN : run->duration_ns), number(run->events),
            number((int64_t)catalog->processes.count), flag(run->complete), number(run->exit_status),
            flag(run->synthetic));
}

static void build_anomalies(Report *report) {
    static const Field fields[] = {{"kind", "Kind"}, {"count", "Count"}, {"message", "Message"}};
    Section *section = BEGIN_SECTION(report, SECTION_ANOMALIES, "Anomalies", fields);
    array_each (anomaly, &profile_catalog(report->profile)->anomalies)
        ADD_ROW(section, name(report, anomaly->kind), number(anomaly->count), name(report, anomaly->message));
}

static Value ranks_of(Report *report, uint32_t device) {
    TimeArray ranks = device_ranks(profile_catalog(report->profile), device);
    Buffer list = {0};
    array_each (rank, &ranks)
        buffer_printf(&list, "%s%" PRId64, list.count ? "," : "", *rank);
    Value value = {VALUE_LIST, .text = arena_copy(&report->arena, list.items, list.count)};
    array_free(&list);
    array_free(&ranks);
    return value;
}

static void build_devices(Report *report) {
    static const Field fields[] = {{"id", "Device"},
                                   {"ordinal", NULL},
                                   {"uuid", NULL},
                                   {"host", NULL},
                                   {"ranks", NULL},
                                   {"name", "Name"},
                                   {"span_ns", "Span"},
                                   {"compute_ns", "Compute"},
                                   {"communication_ns", "Communication"},
                                   {"copy_ns", "Copy"},
                                   {"memset_ns", "Memset"},
                                   {"idle_ns", "Idle"},
                                   {"window_ns", "Working window"},
                                   {"utilization", "Utilization"},
                                   {"kernels", "Kernels"},
                                   {"copies", "Copies"},
                                   {"peak_memory_bytes", NULL}};
    Section *section = BEGIN_SECTION(report, SECTION_DEVICES, "GPUs", fields);
    array_each (total, &report->summary.totals.devices) {
        const Device *device = &profile_catalog(report->profile)->devices.items[total->device];
        const int64_t *span = total->span.ns;
        int64_t window = account_total(&total->window);
        ADD_ROW(section, number(total->device), number(device->ordinal), name_or_null(report, device->uuid),
                name_or_null(report, device->host), ranks_of(report, total->device),
                name_or_null(report, device->name), duration(account_total(&total->span)),
                duration(span[GPU_COMPUTE]), duration(span[GPU_COMMUNICATION]), duration(span[GPU_COPY]),
                duration(span[GPU_MEMSET]), duration(span[GPU_IDLE]), duration(window),
                ratio(window ? account_utilization(&total->window) : -1), number(total->kernels),
                number(total->copies),
                number(device_peak(profile_catalog(report->profile), total->device, COUNTER_MEMORY)));
    }
}

static int longest_loop_first(const void *left, const void *right) {
    const Loop *a = left, *b = right;
    if (a->total_ns != b->total_ns)
        return COMPARE(b->total_ns, a->total_ns);
    return a->depth != b->depth ? COMPARE(a->depth, b->depth) : COMPARE(a->name, b->name);
}

static void build_loops(Report *report) {
    static const Field fields[] = {{"name", "Loop"},
                                   {"source", NULL},
                                   {"depth", "Depth"},
                                   {"iterations", "Iterations"},
                                   {"warmup", "Warm-up"},
                                   {"median_ns", "Median"},
                                   {"gpu_median_ns", "GPU median"},
                                   {"total_ns", "Total"}};
    Section *section = BEGIN_SECTION(report, SECTION_LOOPS, "Loops", fields);
    array_sort(&report->summary.loops, longest_loop_first);
    array_each (loop, &report->summary.loops)
        ADD_ROW(section, name(report, loop->name), word(loop->inferred ? "inferred" : "annotation"),
                number(loop->depth), number(loop->iterations), number(loop->warmup),
                duration(loop->median_ns), gpu_duration(report, loop->gpu_median_ns),
                duration(loop->total_ns));
}

static int longest_network_first(const void *left, const void *right) {
    const Network *a = left, *b = right;
    return a->total.network_ns != b->total.network_ns ? COMPARE(b->total.network_ns, a->total.network_ns)
                                                      : COMPARE(a->name, b->name);
}

static void build_networks(Report *report) {
    static const Field fields[] = {{"name", "Network"},
                                   {"calls", "Calls"},
                                   {"total_ns", "Total"},
                                   {"median_ns", "Median"},
                                   {"efficiency", "Efficiency"},
                                   {"latency_ns", "Latency"},
                                   {"queued_ns", "Queued"},
                                   {"cpu_ns", "CPU"},
                                   {"gpu_span_ns", "GPU span"},
                                   {"main", NULL},
                                   {"entry_point_ns", NULL},
                                   {"gpu_compute_ns", NULL},
                                   {"gpu_communication_ns", NULL},
                                   {"gpu_copy_ns", NULL},
                                   {"gpu_memset_ns", NULL},
                                   {"gpu_other_work_ns", NULL},
                                   {"gpu_idle_ns", NULL},
                                   {"cpu_own_code_ns", NULL},
                                   {"cpu_launch_ns", NULL},
                                   {"cpu_copy_ns", NULL},
                                   {"cpu_allocation_ns", NULL},
                                   {"cpu_wait_ns", NULL},
                                   {"cpu_other_calls_ns", NULL},
                                   {"cpu_returned_ns", NULL}};
    const Catalog *catalog = profile_catalog(report->profile);
    Section *section = BEGIN_SECTION(report, SECTION_NETWORKS, "Networks", fields);
    array_sort(&report->summary.networks, longest_network_first);
    array_each (network, &report->summary.networks) {
        if (!network->calls)
            continue;
        uint32_t main = catalog->outline.main_network;
        const int64_t *gpu = network->total.gpu, *cpu = network->total.cpu;
        ADD_ROW(section, name(report, network->name), number(network->calls),
                duration(network->total.network_ns), duration(network->median_ns),
                ratio(measure_efficiency(&network->total)), duration(network->latency_ns),
                gpu_duration(report, network->queued_ns), duration(network->cpu_ns),
                gpu_duration(report, network->gpu_span_ns),
                flag(main != NO_ID && catalog->networks.items[main].name == network->name),
                duration(network->entry_ns), gpu_duration(report, gpu[GPU_COMPUTE]),
                gpu_duration(report, gpu[GPU_COMMUNICATION]), gpu_duration(report, gpu[GPU_COPY]),
                gpu_duration(report, gpu[GPU_MEMSET]), gpu_duration(report, gpu[GPU_OTHER_WORK]),
                gpu_duration(report, gpu[GPU_IDLE]), duration(cpu[CPU_OWN_CODE]), duration(cpu[CPU_LAUNCH]),
                duration(cpu[CPU_COPY]), duration(cpu[CPU_ALLOCATION]), duration(cpu[CPU_WAIT]),
                duration(cpu[CPU_OTHER_CALL]), duration(cpu[CPU_RETURNED]));
    }
}

/* For a section in which cpu_ns follows gpu_ns. */
static void share_by_time(const Report *report, Section *section) {
    while (strcmp(section->fields[section->share_field].key, "gpu_ns") != 0)
        section->share_field++;
    section->share_field +=
        !report->summary.totals.operations.count && stated_layers(report) != STATED_WITH_TIMES;
}

/* Empty unless there is backward, optimizer or set-up work. */
static void build_phases(Report *report) {
    static const Field fields[] = {{"name", "Phase"}, {"gpu_ns", "GPU"}, {"cpu_ns", "CPU"}};
    Section *section = BEGIN_SECTION(report, SECTION_PHASES, "Runtime by phase", fields);
    share_by_time(report, section);
    PhaseTotals totals = totals_by_phase(&report->summary.totals);
    for (int i = 1; i <= PHASE_COUNT && phases_are_mixed(&totals); i++) {
        Phase phase = i % PHASE_COUNT; /* "other" comes last */
        if (totals.gpu_ns[phase] || totals.cpu_ns[phase])
            ADD_ROW(section, word(phase_names[phase]), gpu_duration(report, totals.gpu_ns[phase]),
                    duration(totals.cpu_ns[phase]));
    }
}

static void build_op_types(Report *report) {
    static const Field fields[] = {
        {"type", "Type"}, {"category", "Category"}, {"gpu_ns", "GPU"}, {"cpu_ns", "CPU"}};
    Section *section = BEGIN_SECTION(report, SECTION_OP_TYPES, "Runtime by operation type", fields);
    share_by_time(report, section);
    TypeTotalArray types = profile_type_totals(report->profile, &report->summary.totals);
    array_each (type, &types)
        ADD_ROW(section, name(report, type->type), word(category_names[type->category]),
                layer_gpu(report, type->gpu_ns), layer_cpu(report, type->cpu_ns));
    array_free(&types);
}

static void build_layers(Report *report) {
    static const Field fields[] = {
        {"name", "Layer"},         {"type", "Type"},           {"category", NULL},
        {"network", "Network"},    {"source", NULL},           {"calls", "Calls"},
        {"gpu_ns", "GPU"},         {"cpu_ns", "CPU"},          {"shape", NULL},
        {"flops_per_call", NULL},  {"flops_per_second", NULL}, {"backward_gpu_ns", NULL},
        {"backward_cpu_ns", NULL}, {"parameters", NULL},       {"provider", NULL},
        {"output_shape", NULL},    {"precision", "Precision"}, {"dla", NULL}};
    Section *section = BEGIN_SECTION(report, SECTION_LAYERS, "Layers", fields);
    share_by_time(report, section);
    /* One device's time is not that of all the layer's calls. */
    bool all_devices =
        report->options->focus.device == NO_ID || profile_catalog(report->profile)->devices.count == 1;
    array_each (total, &report->summary.totals.layers) {
        const Layer *layer = profile_layer(report->profile, total->layer);
        StringId network = layer->network == NO_ID
                               ? 0
                               : profile_catalog(report->profile)->networks.items[layer->network].name;
        ADD_ROW(section, name(report, layer->name), name(report, layer->type),
                word(category_names[layer->category]), name_or_null(report, network),
                word(layer_source_names[layer->source]), number(total->calls),
                layer_gpu(report, total->gpu_ns), layer_cpu(report, total->cpu_ns),
                name_or_null(report, layer->shape), number(layer->flops > 0 ? layer->flops : UNKNOWN),
                number(all_devices ? layer_flops_per_second(layer, total->calls, total->gpu_ns,
                                                            total->phase_gpu_ns[PHASE_BACKWARD])
                                   : UNKNOWN),
                gpu_duration(report, total->phase_gpu_ns[PHASE_BACKWARD]),
                layer_cpu(report, total->phase_cpu_ns[PHASE_BACKWARD]),
                number(layer->has_parameters ? layer->parameters : UNKNOWN),
                name_or_null(report, layer->provider), name_or_null(report, layer->output_shape),
                name_or_null(report, layer->precision), flag(layer->on_dla));
    }
}

static void build_names(Report *report, SectionKind kind, const char *title, NameGroup group) {
    static const Field fields[] = {{"name", "Name"}, {"calls", "Calls"},      {"total_ns", "Total"},
                                   {"min_ns", NULL}, {"median_ns", "Median"}, {"max_ns", "Max"}};
    Section *section = BEGIN_SECTION(report, kind, title, fields);
    section->share_field = group == NAMES_RANGES ? 0 : 2; /* ranges nest, so they are no parts of a whole */
    array_each (total, &report->summary.totals.names)
        if (total->group == group)
            ADD_ROW(section, name(report, total->name), number(total->calls), duration(total->total_ns),
                    duration(total->min_ns), duration(total->median_ns), duration(total->max_ns));
}

void report_build(Report *report, Profile *profile, const ReportOptions *options) {
    *report = (Report){
        .profile = profile, .options = options, .summary = profile_summarize(profile, &options->focus)};
    build_profile(report);
    build_anomalies(report);
    build_findings(report);
    build_devices(report);
    build_ranks(report);
    build_loops(report);
    build_slow_iteration(report);
    build_networks(report);
    build_phases(report);
    build_op_types(report);
    build_layers(report);
    build_names(report, SECTION_KERNELS, "Kernels", NAMES_KERNELS);
    build_names(report, SECTION_API_CALLS, "CUDA calls", NAMES_API_CALLS);
    build_names(report, SECTION_RANGES, "Ranges", NAMES_RANGES);
    build_sample_sections(report);
}

void report_free(Report *report) {
    for (int kind = 0; kind < SECTION_COUNT; kind++)
        array_free(&report->sections[kind].values);
    array_free(&report->ranks);
    summary_free(&report->summary);
    arena_free(&report->arena);
}
