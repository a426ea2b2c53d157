/* The top of the dashboard: its scope, the execution overview and the runtime breakdown. */
#include "base/text.h"
#include "base/units.h"
#include "views/dashboard.h"
#include "widgets/bars.h"

#include <inttypes.h>

static void draw_scope(const Dashboard *dashboard, Pen pen) {
    Profile *profile = dashboard->profile;
    const Catalog *catalog = dashboard->catalog;
    if (pen.end - pen.x >= 70) {
        pen_write_right(&pen, ROLE_TEXT, grouping_names[dashboard->grouping]);
        pen_write_right(&pen, ROLE_DIM, " time by ");
    }
    pen_write_right(&pen, ROLE_TEXT, dashboard_lists_gpu_time(dashboard) ? " GPU" : " CPU");
    if (dashboard->coverage <= COVER_NETWORK) {
        const Network *network = &catalog->networks.items[dashboard->call.owner];
        pen_printf(&pen, ROLE_ACCENT, "◆ %s", profile_string(profile, network->name));
        if (dashboard->coverage == COVER_CALL)
            pen_printf(&pen, ROLE_TEXT, " · call %" PRIu32 " of %" PRId64, dashboard->call.number,
                       network->calls);
        else
            pen_printf(&pen, ROLE_TEXT, " · all %" PRId64 " calls", network->calls);
    } else if (dashboard->coverage == COVER_ITERATION) {
        const Loop *loop = &catalog->loops.items[dashboard->iteration.owner];
        pen_write(&pen, ROLE_ACCENT, profile_string(profile, loop->name));
        pen_printf(&pen, ROLE_TEXT, " · iteration %" PRIu32 " of %" PRId64, dashboard->iteration.number,
                   loop->last_number);
    } else if (dashboard->coverage == COVER_MARK) {
        int64_t resolution = (dashboard->mark.end - dashboard->mark.start) / 100;
        pen_write(&pen, ROLE_ACCENT, "Marked range");
        pen_printf(&pen, ROLE_TEXT, " · %s to %s", format_time(dashboard->mark.start, resolution).text,
                   format_time(dashboard->mark.end, resolution).text);
    } else {
        pen_write(&pen, ROLE_ACCENT, "Whole run");
    }
    if (dashboard->coverage != COVER_CALL && dashboard->coverage != COVER_ITERATION)
        return;
    const Scope *scope = dashboard->coverage == COVER_CALL ? &dashboard->call : &dashboard->iteration;
    int64_t rank = catalog_lane_process(catalog, scope->lane)->rank;
    if (catalog->processes.count > 1 && rank != UNKNOWN)
        pen_printf(&pen, ROLE_TEXT, " · rank %" PRId64, rank);
    if (dashboard->iteration.warmup)
        pen_write(&pen, ROLE_WARNING, " · warm-up");
}

static void draw_time(const Dashboard *dashboard, Pen pen) {
    const Measure *measure = &dashboard->measure;
    bool is_network = dashboard->coverage <= COVER_NETWORK;
    int64_t entry_ns = dashboard->catalog->run.duration_ns;
    StringId entry_name = 0;
    if (dashboard->coverage == COVER_CALL) {
        entry_ns = dashboard->call.entry_ns;
        entry_name = dashboard->call.entry_name;
    } else if (dashboard->coverage == COVER_NETWORK) {
        const Network *network = &dashboard->catalog->networks.items[dashboard->call.owner];
        entry_ns = network->entry_ns;
        entry_name = network->entry_name;
    }
    Pen below = {pen.canvas, pen.x, pen.y + 1, pen.end};
    pen_column(&pen, ROLE_TEXT, OVERVIEW_NAME_WIDTH,
               is_network                               ? "Network time"
               : dashboard->coverage == COVER_ITERATION ? "End to end"
                                                        : "Time");
    pen_write(&pen, ROLE_STRONG, format_duration(measure->network_ns).text);
    if (dashboard->coverage == COVER_PROFILE) {
        if (measure->operations)
            pen_printf(&below, ROLE_DIM, "%s kernel%s", format_count(measure->kernels).text,
                       plural(measure->kernels));
        return;
    }
    pen_printf(&pen, ROLE_TEXT, " of %s", format_duration(entry_ns).text);
    Buffer queued = {0};
    if (measure->queued_ns)
        buffer_printf(&queued, ", %s queued", format_duration(measure->queued_ns).text);
    int room = below.end;
    below.end -= text_width(buffer_text(&queued));
    pen_printf(&below, ROLE_DIM, "%s of %s", format_percent(ratio_of(measure->network_ns, entry_ns), 0).text,
               entry_name ? profile_string(dashboard->profile, entry_name) : "the run");
    below.end = room;
    pen_write(&below, ROLE_DIM, buffer_text(&queued));
    array_free(&queued);
}

static void draw_efficiency(const Measure *measure, Pen pen) {
    Pen below = {pen.canvas, pen.x, pen.y + 1, pen.end};
    double efficiency = measure_efficiency(measure);
    pen_column(&pen, ROLE_TEXT, OVERVIEW_NAME_WIDTH, "Efficiency");
    if (efficiency < 0) {
        pen_write(&pen, ROLE_DIM, "unknown");
    } else {
        pen_column(&pen, ROLE_STRONG, 5, format_percent(efficiency, 0).text);
        Parts gauge = gauge_parts(efficiency, hue_of_gpu_part(GPU_COMPUTE));
        draw_bar(&pen, &gauge, MIN(pen.end - pen.x, 40));
    }
    Buffer formula = {0};
    describe_efficiency(&formula, measure);
    pen_write(&below, ROLE_DIM, buffer_text(&formula));
    array_free(&formula);
}

static void draw_breakdown(Pen pen, const char *name, Parts parts) {
    enum { ROOMY = 60 };
    Pen below = {pen.canvas, pen.x, pen.y + 1, pen.end};
    pen_printf(&pen, ROLE_TEXT, "%s ", name);
    below.x = pen.end - pen.x >= ROOMY ? pen.x : below.x;
    draw_bar(&pen, &parts, pen.end - pen.x);
    draw_legend(&below, &parts);
}

static void draw_phases(const Dashboard *dashboard, Pen pen, int bar_end) {
    const char *names[PHASE_COUNT];
    Parts parts = {.count = PHASE_COUNT, .names = names};
    bool has_gpu = false;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        has_gpu |= dashboard->phases.gpu_ns[phase] > 0;
    bool by_gpu = has_gpu && (!dashboard->prefers_cpu || dashboard_shows_gpu(dashboard));
    int64_t total = 0;
    for (int part = 0; part < PHASE_COUNT; part++) {
        Phase phase = (part + 1) % PHASE_COUNT; /* "other" comes last */
        names[part] = phase_names[phase];
        parts.hues[part] = phase ? (Hue)phase_hue(phase) : HUE_MUTED;
        total += parts.ns[part] = (by_gpu ? dashboard->phases.gpu_ns : dashboard->phases.cpu_ns)[phase];
    }
    if (!total)
        return;
    bool of_iteration = dashboard->coverage == COVER_CALL && dashboard->iteration.id != NO_ID;
    pen_column(&pen, ROLE_TEXT, OVERVIEW_NAME_WIDTH,
               dashboard->coverage > COVER_NETWORK ? "Phases"
               : of_iteration                      ? "Its iteration"
                                                   : "Whole run");
    draw_bar(&pen, &parts, bar_end - pen.x);
    pen.x += 2;
    draw_legend(&pen, &parts);
}

/* The largest type can hide it, as many small layers outweigh one large one. */
void dashboard_draw_slowest_layer(const Dashboard *dashboard, Pen pen) {
    const LayerTotal *slowest = dashboard_slowest_layer(dashboard);
    if (!slowest)
        return;
    int64_t ns = dashboard_shows_gpu(dashboard) ? slowest->gpu_ns : slowest->cpu_ns;
    char *figures = memory_format("  %s · %s", format_duration(ns).text,
                                  format_percent(ratio_of(ns, dashboard->root.weight), 0).text);
    Buffer title = {0};
    node_title(&(Node){.name = profile_string(dashboard->profile,
                                              profile_layer(dashboard->profile, slowest->layer)->name)},
               &title);
    pen_column(&pen, ROLE_TEXT, OVERVIEW_NAME_WIDTH, "Slowest layer");
    pen.x += canvas_name(pen.canvas, pen.x, pen.y, pen.end - pen.x - text_width(figures), buffer_text(&title),
                         theme_text(&pen.canvas->theme, ROLE_STRONG));
    pen_write(&pen, ROLE_TEXT, figures);
    array_free(&title);
    free(figures);
}

void dashboard_draw_overview(const Dashboard *dashboard, Canvas *canvas) {
    Rect area = dashboard->overview_area;
    const Measure *measure = &dashboard->measure;
    int end = area.x + area.width, split = area.x + CLAMP(area.width * 2 / 5, 36, 64);
    draw_scope(dashboard, (Pen){canvas, area.x, area.y, end});
    if (area.height == 1)
        return;
    int y = area.y + 1 + (area.height > 8 + dashboard->has_phases);
    pen_write(&(Pen){canvas, area.x, y, split}, ROLE_STRONG, "Execution overview");
    draw_time(dashboard, (Pen){canvas, area.x, y + 1, split - 2});
    draw_efficiency(measure, (Pen){canvas, area.x, y + 3, split - 2});

    if (end - split >= 18) {
        Pen heading = {canvas, split, y, end};
        pen_write(&heading, ROLE_STRONG, "Runtime breakdown");
        if (dashboard->catalog->devices.count > 1 && measure->operations)
            pen_write(&heading, ROLE_DIM, "  busy = any GPU busy");
        draw_breakdown((Pen){canvas, split, y + 1, end}, "CPU", cpu_parts(measure->cpu));
        Pen gpu = {canvas, split, y + 3, end};
        if (measure->operations) {
            draw_breakdown(gpu, "GPU", gpu_parts(measure->gpu));
        } else {
            pen_write(&gpu, ROLE_TEXT, "GPU ");
            pen_write(&gpu, ROLE_DIM, dashboard->catalog->devices.count ? "no GPU work" : "no GPU data");
        }
    }
    if (dashboard->has_phases)
        draw_phases(dashboard, (Pen){canvas, area.x, y + 6, end}, split - 2);
    int last = y + (dashboard->has_phases ? 7 : dashboard->bottleneck.count ? 6 : 5);
    if (last < area.y + area.height)
        dashboard_draw_slowest_layer(dashboard, (Pen){canvas, area.x, last, end});
    const Buffer *bottleneck = &dashboard->bottleneck;
    if (bottleneck->count) {
        int x = CLAMP(end - (int)bottleneck->count, area.x, split + 4);
        pen_printf(&(Pen){canvas, x, y + 5, end}, ROLE_WARNING, "%.*s", (int)bottleneck->count,
                   bottleneck->items);
    }
}
