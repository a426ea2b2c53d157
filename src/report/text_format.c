/* The report for a terminal, in full and in brief. */
#include "base/text.h"
#include "base/units.h"
#include "report/findings.h"
#include "report/sample_sections.h"
#include "report/text_table.h"

#include <inttypes.h>

enum { BRIEF_LINES = 10, BRIEF_FINDINGS = 3 };

static void append_name(Buffer *out, const Report *report, StringId name) {
    text_append_clipped(out, profile_string(report->profile, name), report->options->width, cut_mark());
}

static void append_profile(Buffer *out, const Report *report) {
    const Catalog *catalog = profile_catalog(report->profile);
    const Run *run = &catalog->run;
    buffer_append_string(out, run->synthetic ? "SYNTHETIC DATA, not a recording: " : "");
    append_name(out, report, run->command ? run->command : run->source);
    if (run->stated_layers)
        buffer_printf(out, " layers: totals with no timestamps\n%s", run->events ? "trtexec" : "");
    if (run->stated_layers && !run->events)
        return;
    buffer_printf(out, "%s: %s, %s event%s", run->command ? "" : " trace",
                  format_duration(run->duration_ns).text, format_count(run->events).text,
                  plural(run->events));
    if (catalog->processes.count > 1)
        buffer_printf(out, ", %zu processes", catalog->processes.count);
    if (run->exit_status != UNKNOWN)
        buffer_printf(out, ", exit status %" PRId64, run->exit_status);
    buffer_append_string(out, run->complete ? "\n" : ", incomplete\n");
}

static void append_anomaly(Buffer *out, const Report *report, const Anomaly *anomaly) {
    append_name(out, report, anomaly->kind);
    if (anomaly->count > 1)
        buffer_printf(out, " (%s)", format_count(anomaly->count).text);
    buffer_append_string(out, ": ");
    text_append_safe(out, profile_string(report->profile, anomaly->message));
    array_push(out, '\n');
}

static void append_utilization(Buffer *out, const DeviceTotal *total) {
    buffer_printf(out, "utilization %4s  ", format_percent(account_utilization(&total->window), 0).text);
    append_breakdown(out, total->window.ns, gpu_part_names, GPU_PART_COUNT);
}

static void append_device(Buffer *out, const Report *report, const DeviceTotal *total) {
    StringId name = profile_catalog(report->profile)->devices.items[total->device].name;
    buffer_append_string(out, "  ");
    describe_device(out, report->profile, total->device);
    buffer_append_string(out, name ? ", " : "");
    append_name(out, report, name);
    buffer_printf(out, ": %s kernel%s, %s cop%s, working window %s", format_count(total->kernels).text,
                  plural(total->kernels), format_count(total->copies).text, total->copies == 1 ? "y" : "ies",
                  format_duration(account_total(&total->window)).text);
    int64_t peak = device_peak(profile_catalog(report->profile), total->device, COUNTER_MEMORY);
    if (peak != UNKNOWN)
        buffer_printf(out, ", peak memory %s", format_bytes(peak).text);
    buffer_append_string(out, "\n    ");
    append_utilization(out, total);
    buffer_printf(out, "    span %s:", format_duration(account_total(&total->span)).text);
    for (int part = 0; part < GPU_PART_COUNT; part++)
        if (total->span.ns[part] || part == GPU_COMPUTE)
            buffer_printf(out, "%s %s %s", part ? "," : "", gpu_part_names[part],
                          format_duration(total->span.ns[part]).text);
    array_push(out, '\n');
}

static void append_network_line(Buffer *out, const Report *report, const Network *network) {
    append_name(out, report, network->name);
    buffer_printf(out, ": %s call%s, median %s", format_count(network->calls).text, plural(network->calls),
                  format_duration(network->median_ns).text);
    if (network->queued_ns)
        buffer_printf(out, " after %s queued", format_duration(network->queued_ns).text);
    if (measure_efficiency(&network->total) >= 0)
        buffer_printf(out, ", efficiency %s", format_percent(measure_efficiency(&network->total), 0).text);
    array_push(out, '\n');
}

static void append_network(Buffer *out, const Report *report, const Network *network) {
    const Measure *total = &network->total;
    buffer_append_string(out, "  ");
    append_network_line(out, report, network);
    buffer_printf(out, "    network time %s of %s; ", format_duration(total->network_ns).text,
                  format_duration(network->entry_ns).text);
    describe_efficiency(out, total);

    buffer_append_string(out, "\n    CPU ");
    append_breakdown(out, total->cpu, cpu_part_names, CPU_PART_COUNT);
    if (total->operations) {
        buffer_append_string(out, "    GPU ");
        append_breakdown(out, total->gpu, gpu_part_names, GPU_PART_COUNT);
    }
    Buffer bottleneck = {0};
    Focus focus = report->options->focus;
    focus.network = (uint32_t)(network - report->summary.networks.items);
    if (focus.iteration_number) {
        focus.start = report->summary.window_start;
        focus.end = report->summary.window_end;
    }
    if (describe_bottleneck(&bottleneck, report->profile, &focus, total))
        buffer_printf(out, "        %s\n", buffer_text(&bottleneck));
    array_free(&bottleneck);
}

static void append_section(Buffer *out, const Report *report, SectionKind kind) {
    const Section *section = &report->sections[kind];
    size_t shown = rows_to_show(report, section);
    buffer_printf(out, "%s%s\n", out->count ? "\n" : "", section->title);
    if (kind == SECTION_FINDINGS) {
        append_findings(out, report, false);
    } else if (!shown) {
        buffer_append_string(out, kind == SECTION_DEVICES ? "  no GPU data\n" : "  none\n");
    } else if (kind == SECTION_ANOMALIES) {
        array_each (anomaly, &profile_catalog(report->profile)->anomalies) {
            buffer_append_string(out, "  ");
            append_anomaly(out, report, anomaly);
        }
    } else if (kind == SECTION_DEVICES) {
        array_each (device, &report->summary.totals.devices)
            append_device(out, report, device);
    } else if (kind == SECTION_SAMPLING) {
        append_sampling_text(out, report);
    } else if (kind == SECTION_NETWORKS) {
        size_t left = shown;
        array_each (network, &report->summary.networks) {
            if (network->calls && left) {
                append_network(out, report, network);
                left--;
            }
        }
    } else {
        append_text_table(out, section, shown, report->options->width);
    }
    if (shown < section_rows(section))
        buffer_printf(out, "  %zu more with --section %s\n", section_rows(section) - shown,
                      report_section_names[kind]);
    if (kind == SECTION_RANKS)
        append_rank_notes(out, report);
}

void write_text(Buffer *out, const Report *report) {
    if (report_has(report, SECTION_PROFILE))
        append_profile(out, report);
    for (SectionKind kind = SECTION_PROFILE + 1; kind < SECTION_COUNT; kind++)
        if (report_shows(report, kind))
            append_section(out, report, kind);
}

static void append_top_types(Buffer *out, const Report *report) {
    const Section *types = &report->sections[SECTION_OP_TYPES];
    int64_t total = 0;
    for (size_t row = 0; row < section_rows(types); row++)
        total += MAX(section_value(types, row, types->share_field)->number, 0);
    if (!total)
        return;
    buffer_printf(out, "%s time:", types->fields[types->share_field].heading);
    for (size_t row = 0; row < MIN(section_rows(types), 3); row++) {
        buffer_append_string(out, row ? ", " : " ");
        text_append_clipped(out, section_value(types, row, 0)->text, 32, cut_mark());
        buffer_printf(
            out, " %s",
            format_percent(ratio_of(section_value(types, row, types->share_field)->number, total), 0).text);
    }
    array_push(out, '\n');
}

static int count_lines(const Buffer *text) {
    int lines = 0;
    array_each (character, text)
        lines += *character == '\n';
    return lines;
}

void report_write_brief(FILE *out, Profile *profile, const char *path) {
    const Catalog *catalog = profile_catalog(profile);
    const ReportOptions options = {.focus = WHOLE_PROFILE, .width = 60};
    Report report;
    report_build(&report, profile, &options);
    Buffer text = {0};
    append_profile(&text, &report);
    /* The findings, and the first anomaly, take lines from the second GPU and the types. */
    size_t findings = MIN(section_rows(&report.sections[SECTION_FINDINGS]), BRIEF_FINDINGS);
    int reserved = (int)findings + (catalog->anomalies.count > 0);
    for (size_t i = 0; i < MIN(report.summary.totals.devices.count, reserved > 3 ? 1U : 2U); i++) {
        describe_device(&text, profile, report.summary.totals.devices.items[i].device);
        array_push(&text, ' ');
        append_utilization(&text, &report.summary.totals.devices.items[i]);
    }
    if (catalog->outline.main_loop != NO_ID) {
        const Loop *loop = &catalog->loops.items[catalog->outline.main_loop];
        append_name(&text, &report, loop->name);
        buffer_printf(&text, ": %s iteration%s, median %s\n", format_count(loop->iterations).text,
                      plural(loop->iterations), format_duration(loop->median_ns).text);
    }
    if (catalog->outline.main_network != NO_ID)
        append_network_line(&text, &report, &catalog->networks.items[catalog->outline.main_network]);
    if (count_lines(&text) + reserved < BRIEF_LINES - 2)
        append_top_types(&text, &report);
    if (count_lines(&text) + reserved < BRIEF_LINES - 2)
        append_top_hotspots(&text, &report);
    append_top_findings(&text, profile, findings);
    array_each (anomaly, &catalog->anomalies)
        if (count_lines(&text) < BRIEF_LINES - 2) /* one for the spool's path, one for the profile's */
            append_anomaly(&text, &report, anomaly);
    buffer_append_string(&text, "Saved. To explore it: dlperf-tui ");
    text_append_safe(&text, path);
    fprintf(out, "%s\n", buffer_text(&text));
    array_free(&text);
    report_free(&report);
}
