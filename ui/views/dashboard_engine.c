/* The dashboard's overview and details for an engine whose layers come as totals, with no events. */
#include "base/text.h"
#include "base/units.h"
#include "views/dashboard.h"

enum { TIME_WIDTH = 10, PRECISION_WIDTH = 14, TYPE_WIDTH = 18, WIDE_TABLE = 110 };

typedef struct {
    StringId name;
    int64_t layers, ns;
} PrecisionTotal;

typedef struct {
    int64_t inferences, dla_layers, dla_ns;
    ARRAY(PrecisionTotal) precisions; /* largest first */
} EngineTotal;

static bool is_timed(const Dashboard *dashboard) {
    return dashboard->catalog->run.stated_layers == STATED_WITH_TIMES;
}

static int largest_first(const void *left, const void *right) {
    const PrecisionTotal *a = left, *b = right;
    if (a->ns != b->ns)
        return COMPARE(b->ns, a->ns);
    return a->layers != b->layers ? COMPARE(b->layers, a->layers) : COMPARE(a->name, b->name);
}

static EngineTotal add_up(const Dashboard *dashboard) {
    EngineTotal engine = {0};
    Pool seen = {0};
    array_each (total, &dashboard->summary.totals.layers) {
        const Layer *layer = profile_layer(dashboard->profile, total->layer);
        engine.inferences = MAX(engine.inferences, total->calls);
        engine.dla_layers += layer->on_dla != 0;
        engine.dla_ns += layer->on_dla ? total->gpu_ns : 0;
        if (!layer->precision)
            continue;
        uint32_t at = pool_intern(&seen, &layer->precision, sizeof layer->precision);
        if (at >= engine.precisions.count)
            array_push(&engine.precisions, (PrecisionTotal){.name = layer->precision});
        engine.precisions.items[at].layers++;
        engine.precisions.items[at].ns += total->gpu_ns;
    }
    pool_free(&seen);
    array_sort(&engine.precisions, largest_first);
    return engine;
}

static Pen begin_line(Pen *lines, const char *name) {
    Pen pen = *lines;
    lines->y++;
    pen_column(&pen, ROLE_TEXT, OVERVIEW_NAME_WIDTH, name);
    return pen;
}

static void draw_times(const Dashboard *dashboard, const EngineTotal *engine, Pen *lines) {
    Pen pen = begin_line(lines, "Layer time");
    if (is_timed(dashboard)) {
        pen_write(&pen, ROLE_STRONG,
                  format_duration(dashboard->root.gpu_ns / MAX(engine->inferences, 1)).text);
        pen_printf(&pen, ROLE_TEXT, " an inference, over %s inference%s",
                   format_count(engine->inferences).text, plural(engine->inferences));
    } else {
        pen_write(&pen, ROLE_DIM, "unknown: import it together with the --exportProfile file");
    }
    pen = begin_line(lines, "Compute time");
    uint32_t main = dashboard->catalog->outline.main_network;
    if (main == NO_ID) {
        pen_write(&pen, ROLE_DIM, "unknown: import it together with the --exportTimes file");
        return;
    }
    const Network *network = &dashboard->catalog->networks.items[main];
    pen_write(&pen, ROLE_STRONG, format_duration(network->gpu_span_ns).text);
    pen_printf(&pen, ROLE_TEXT, " an inference, the median of %s", format_count(network->calls).text);
}

static void draw_precisions(const Dashboard *dashboard, const EngineTotal *engine, Pen *lines) {
    Pen pen = begin_line(lines, "Precision");
    if (!engine->precisions.count)
        pen_write(&pen, ROLE_DIM, "unknown: needs --exportLayerInfo --profilingVerbosity=detailed");
    array_each (precision, &engine->precisions) {
        pen_printf(&pen, ROLE_STRONG, "%s ", profile_string(dashboard->profile, precision->name));
        pen_printf(&pen, ROLE_TEXT, "%s  ",
                   is_timed(dashboard)
                       ? format_percent(ratio_of(precision->ns, dashboard->root.gpu_ns), 0).text
                       : format_count(precision->layers).text);
    }
}

void dashboard_draw_engine_overview(const Dashboard *dashboard, Canvas *canvas) {
    Rect area = dashboard->overview_area;
    Pen lines = {canvas, area.x, area.y, area.x + area.width}, pen = lines;
    size_t layers = dashboard->summary.totals.layers.count;
    pen_write(&pen, ROLE_ACCENT, "TensorRT engine");
    pen_printf(&pen, ROLE_TEXT, " · %zu layer%s", layers, plural((int64_t)layers));
    pen_write(&pen, ROLE_DIM, " · totals only, with no timestamps");
    if (area.height == 1)
        return;
    lines.y += 1 + (area.height > 7);
    pen = lines;
    lines.y++;
    pen_write(&pen, ROLE_STRONG, "Execution overview");
    EngineTotal engine = add_up(dashboard);
    draw_times(dashboard, &engine, &lines);
    draw_precisions(dashboard, &engine, &lines);
    if (engine.dla_layers) {
        pen = begin_line(&lines, "On a DLA");
        pen_printf(&pen, ROLE_STRONG, "%s layer%s", format_count(engine.dla_layers).text,
                   plural(engine.dla_layers));
        if (is_timed(dashboard))
            pen_printf(&pen, ROLE_TEXT, ", %s of the layer time",
                       format_percent(ratio_of(engine.dla_ns, dashboard->root.gpu_ns), 0).text);
    }
    dashboard_draw_slowest_layer(dashboard, lines);
    array_free(&engine.precisions);
}

Facts dashboard_engine_facts(const Dashboard *dashboard, const Node *node) {
    Facts facts = {0};
    if (is_timed(dashboard)) {
        facts_add(&facts, "calls", "%s", format_count(node->calls).text);
        facts_add(&facts, "time", "%s", format_duration(node->gpu_ns).text);
        facts_add(&facts, "share", "%s",
                  format_percent(ratio_of(node->gpu_ns, dashboard->root.gpu_ns), 1).text);
    }
    const Layer *layer = node->kind == NODE_LAYER ? profile_layer(dashboard->profile, node->layer) : NULL;
    if (layer) {
        const char *const names[] = {"type", "precision", "input", "output"};
        const StringId texts[] = {layer->type, layer->precision, layer->shape, layer->output_shape};
        if (layer->on_dla)
            facts_add(&facts, "ran on", "DLA");
        for (size_t i = 0; i < LENGTH(names); i++)
            if (texts[i])
                facts_add(&facts, names[i], "%s", profile_string(dashboard->profile, texts[i]));
    }
    facts_add(&facts, "category", "%s", category_names[node->category]);
    facts_add(&facts, "name", "%s", *node->name ? node->name : "(none)");
    return facts;
}

typedef struct {
    const char *mark, *name, *type, *time, *precision, *input, *output;
} TableRow;

static void draw_row(Pen pen, Role role, const TableRow *row) {
    bool wide = pen.end - pen.x >= WIDE_TABLE;
    int room = MAX(pen.end - pen.x - TIME_WIDTH - 2 - PRECISION_WIDTH - (wide ? TYPE_WIDTH : 0), 0);
    int name = MIN(wide ? room * 2 / 5 : room / 2, 64), input = wide ? (room - name) * 3 / 5 : room - name;
    int name_end = pen.x + name;
    pen_write(&pen, ROLE_ACCENT, row->mark);
    pen_column(&pen, role, MAX(name_end - pen.x - 1, 0), row->name);
    pen.x++;
    if (wide)
        pen_column(&pen, role, TYPE_WIDTH, row->type);
    pen_column(&pen, role, -TIME_WIDTH, row->time);
    pen.x += 2;
    pen_column(&pen, role, PRECISION_WIDTH, row->precision);
    pen_column(&pen, role, MIN(input, 48), row->input);
    if (wide) {
        pen.x++;
        pen_write(&pen, role, row->output);
    }
}

void dashboard_draw_engine_details(const Dashboard *dashboard, Canvas *canvas) {
    Rect area = dashboard->details_area;
    Profile *profile = dashboard->profile;
    const Node *node = dashboard_selected(dashboard);
    if (!node)
        return;
    Pen pen = {canvas, area.x, area.y++, area.x + area.width}, rows = {canvas, area.x, area.y, pen.end};
    area.height--;
    pen_write(&pen, ROLE_STRONG, "Operation details");
    if (node->kind == NODE_LAYER) {
        Facts facts = dashboard_engine_facts(dashboard, node);
        facts_flow(facts.items, facts.count, canvas, area, area.x);
        facts_free(&facts);
        return;
    }
    pen_printf(&pen, ROLE_DIM, "  %s: %zu layer%s", node->name, node->children.count,
               plural((int64_t)node->children.count));
    draw_row(rows, ROLE_DIM,
             &(TableRow){"", "Layer", "Type", "Time", "Precision", "Input shape", "Output shape"});
    for (size_t i = 0; i < node->children.count && ++rows.y < area.y + area.height; i++) {
        const Node *child = &node->children.items[i];
        const Layer *layer = child->kind == NODE_LAYER ? profile_layer(profile, child->layer) : &(Layer){0};
        draw_row(rows, ROLE_TEXT,
                 &(TableRow){layer->on_dla ? "DLA " : "", child->name, profile_string(profile, layer->type),
                             is_timed(dashboard) ? format_duration(child->gpu_ns).text : "-",
                             profile_string(profile, layer->precision), profile_string(profile, layer->shape),
                             profile_string(profile, layer->output_shape)});
    }
}
