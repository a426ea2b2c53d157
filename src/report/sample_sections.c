#include "report/sample_sections.h"

#include "base/text.h"
#include "base/units.h"
#include "dlperf/hotspots.h"
#include "report/text_table.h"
#include "report/values.h"

#include <string.h>

enum { SELF_SAMPLES_FIELD = 3, SAMPLES_FIELD = 0 };

static bool has_layer(Profile *profile, const char *name) {
    Focus focus = WHOLE_PROFILE;
    focus.layers_only = true;
    Summary summary = profile_summarize(profile, &focus);
    bool found = false;
    array_each (total, &summary.totals.layers)
        found |= !strcmp(profile_string(profile, profile_layer(profile, total->layer)->name), name);
    summary_free(&summary);
    return found;
}

bool check_sample_focus(Profile *profile, const ReportOptions *options, Error *error) {
    const Catalog *catalog = profile_catalog(profile);
    if ((options->layer || options->gpu_idle) && !catalog->sampling.period_ns)
        return error_set(error, "it has no CPU samples to narrow; record it with 'dlperf-tui run --sample'");
    if (options->gpu_idle && !catalog->devices.count)
        return error_set(error, "it has no GPU data; leave out --gpu-idle");
    return !options->layer || has_layer(profile, options->layer) ||
           error_set(error, "no layer is named '%s'; '--section layers' lists them", options->layer);
}

static Value language(const Function *function) {
    static const char *const names[FUNCTION_KIND_COUNT] = {"native", "python", NULL};
    return word_or_null(names[function->kind]);
}

static void build_sampling(Report *report, const Hotspots *hotspots) {
    static const Field fields[] = {{"samples", "Samples"},
                                   {"period_ns", "Period"},
                                   {"lost_records", "Lost"},
                                   {"kernel_time", "Kernel time"},
                                   {"instructions_per_cycle", NULL},
                                   {"cache_miss_ratio", "Cache misses"},
                                   {"branch_miss_ratio", "Branch misses"}};
    Section *section = BEGIN_SECTION(report, SECTION_SAMPLING, "CPU sampling", fields);
    const Sampling *sampling = &profile_catalog(report->profile)->sampling;
    double per_cycle = hardware_ratio(sampling, HARDWARE_INSTRUCTIONS, HARDWARE_CYCLES);
    if (sampling->period_ns)
        ADD_ROW(section, number(hotspots->samples), duration(sampling->period_ns), number(sampling->lost),
                flag(sampling->has_kernel_time), real_if(per_cycle >= 0, per_cycle),
                ratio(MIN(hardware_ratio(sampling, HARDWARE_CACHE_MISSES, HARDWARE_CACHE_REFERENCES), 1)),
                ratio(MIN(hardware_ratio(sampling, HARDWARE_BRANCH_MISSES, HARDWARE_BRANCHES), 1)));
}

static void build_functions(Report *report, const Stacks *stacks, const Hotspots *hotspots) {
    static const Field fields[] = {
        {"function", "Function"},   {"file", NULL},     {"library", "Library"}, {"self_samples", "Self"},
        {"total_samples", "Total"}, {"language", NULL}, {"hottest_line", NULL}};
    Section *section = BEGIN_SECTION(report, SECTION_HOTSPOTS, "Hotspots", fields);
    section->share_field = SELF_SAMPLES_FIELD;
    array_each (hot, &hotspots->tables[BY_FUNCTION].rows) {
        const Function *function = &stacks->functions.items[hot->function];
        ADD_ROW(section, word(profile_string(report->profile, function->name)),
                name_or_null(report, function->file), word(function_library_name(report->profile, function)),
                number(hot->self), number(hot->total), language(function),
                number(hot->hottest_line ? hot->hottest_line : UNKNOWN));
    }
}

static int hottest_line_first(const void *left, const void *right) {
    const HotLine *a = left, *b = right;
    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    if (a->total != b->total)
        return COMPARE(b->total, a->total);
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
}

static void build_lines(Report *report, const Stacks *stacks, Hotspots *hotspots) {
    static const Field fields[] = {{"file", "File"},           {"line", "Line"},
                                   {"function", "Function"},   {"self_samples", "Self"},
                                   {"total_samples", "Total"}, {"language", NULL}};
    Section *section = BEGIN_SECTION(report, SECTION_HOT_LINES, "Hot lines", fields);
    bool for_people = report->options->format == FORMAT_TEXT || report->options->format == FORMAT_MARKDOWN;
    array_sort(&hotspots->lines, hottest_line_first);
    array_each (line, &hotspots->lines) {
        const Function *function = &stacks->functions.items[line->function];
        const char *file = profile_string(report->profile, line->file);
        ADD_ROW(section, word(for_people ? basename(file) : file), number(line->line),
                word(profile_string(report->profile, function->name)), number(line->self),
                number(line->total), language(function));
    }
}

static void build_concurrency(Report *report, const Stacks *stacks) {
    static const Field fields[] = {{"threads", "Threads"}, {"total_ns", "Time"}};
    Section *section = BEGIN_SECTION(report, SECTION_CONCURRENCY, "Threads running at once", fields);
    section->share_field = 1;
    array_each (level, &stacks->concurrency)
        if (level->ns)
            ADD_ROW(section, number(level->threads), duration(level->ns));
}

void build_sample_sections(Report *report) {
    const ReportOptions *options = report->options;
    Stacks stacks = profile_stacks(report->profile);
    Hotspots hotspots = profile_hotspots(
        report->profile, &stacks, &(SampleFocus){options->focus, NO_ID, options->layer, options->gpu_idle});
    build_sampling(report, &hotspots);
    build_functions(report, &stacks, &hotspots);
    build_lines(report, &stacks, &hotspots);
    build_concurrency(report, &stacks);
    hotspots_free(&hotspots);
    stacks_free(&stacks);
}

void append_sampling_text(Buffer *out, const Report *report) {
    const Sampling *sampling = &profile_catalog(report->profile)->sampling;
    int64_t samples = section_value(&report->sections[SECTION_SAMPLING], 0, SAMPLES_FIELD)->number;
    buffer_printf(out, "  %s sample%s, one for each %s of CPU time %s the kernel\n  hardware counters: ",
                  format_count(samples).text, plural(samples), format_duration(sampling->period_ns).text,
                  sampling->has_kernel_time ? "in the program or" : "outside");
    describe_hardware(out, sampling);
    array_push(out, '\n');
}

void append_top_hotspots(Buffer *out, const Report *report) {
    const Section *functions = &report->sections[SECTION_HOTSPOTS];
    if (!section_rows(functions))
        return;
    int64_t samples = section_value(&report->sections[SECTION_SAMPLING], 0, SAMPLES_FIELD)->number;
    Buffer name = {0};
    buffer_append_string(out, "Hotspots:");
    for (size_t row = 0; row < MIN(section_rows(functions), 3); row++) {
        int64_t self = section_value(functions, row, SELF_SAMPLES_FIELD)->number;
        if (!self)
            break;
        name.count = 0;
        append_short_function_name(&name, section_value(functions, row, 0)->text);
        buffer_append_string(out, row ? ", " : " ");
        text_append_clipped(out, buffer_text(&name), 32, cut_mark());
        buffer_printf(out, " %s", format_percent(ratio_of(self, samples), 0).text);
    }
    array_push(out, '\n');
    array_free(&name);
}
