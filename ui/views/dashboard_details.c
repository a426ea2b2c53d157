/* The bottom of the dashboard: the selection's layers, or its own figures and kernels. */
#include "base/signature.h"
#include "base/text.h"
#include "base/units.h"
#include "views/dashboard.h"
#include "views/event_facts.h"

enum {
    CALLS_WIDTH = 7,
    TIME_WIDTH = 10,
    SHARE_WIDTH = 7,
    KERNELS_WIDTH = 9,
    NARROW_TABLE = 64,
    WIDE_TABLE = 100
};

typedef struct {
    const char *name, *type, *calls, *gpu, *cpu, *share, *kernels, *shape, *backward;
} TableRow;

static void draw_table_row(Pen pen, Role role, const Node *root, const TableRow *row) {
    bool has_gpu = root->operations, has_backward = root->backward_ns;
    bool has_kernels = has_gpu && (!has_backward || pen.end - pen.x >= WIDE_TABLE);
    bool roomy = pen.end - pen.x >= NARROW_TABLE;
    int figures =
        CALLS_WIDTH + TIME_WIDTH + (has_gpu ? TIME_WIDTH : 0) +
        (roomy ? SHARE_WIDTH + (has_kernels ? KERNELS_WIDTH : 0) + (has_backward ? TIME_WIDTH : 0) : 0);
    int room = MAX(pen.end - pen.x - figures, 0);
    int shape = pen.end - pen.x >= WIDE_TABLE ? room / 3 : 0, type = MIN((room - shape) / 2, 30);
    int name = MIN(room - shape - type, 50);
    /* A row without a type gives the name both columns. */
    bool has_type = row->type && roomy;
    pen_column(&pen, role, MAX(has_type ? name - 1 : name + type, 0), row->name);
    pen.x += has_type;
    if (has_type)
        pen_column(&pen, role, type, row->type);
    pen_column(&pen, role, -CALLS_WIDTH, row->calls);
    if (has_gpu)
        pen_column(&pen, role, -TIME_WIDTH, row->gpu);
    pen_column(&pen, role, -TIME_WIDTH, row->cpu);
    if (!roomy)
        return;
    pen_column(&pen, role, -SHARE_WIDTH, row->share);
    if (has_backward)
        pen_column(&pen, role, -TIME_WIDTH, row->backward);
    if (has_kernels)
        pen_column(&pen, role, -KERNELS_WIDTH, row->kernels);
    pen.x += 3;
    if (shape)
        pen_write(&pen, role, row->shape);
}

static double share_of(const Dashboard *dashboard, const Node *node) {
    return ratio_of(node->weight,
                    node->kind == NODE_OPERATION ? dashboard->root.gpu_ns : dashboard->root.weight);
}

static void draw_node_row(const Dashboard *dashboard, Pen pen, const Node *node) {
    bool has_layer = node->kind != NODE_OPERATION && node->layer != NO_ID;
    const Layer *layer = has_layer ? profile_layer(dashboard->profile, node->layer) : NULL;
    bool is_kernel = node->kind == NODE_OPERATION, in_weight = !is_kernel || dashboard_shows_gpu(dashboard);
    bool has_type = layer && layer->type != layer->name && layer->source != SOURCE_KERNEL;
    Buffer title = {0};
    buffer_append_string(&title, is_kernel ? "  " : "");
    append_short_signature(&title, node->name);
    if (node->remark)
        buffer_printf(&title, " (%s)", node->remark);
    draw_table_row(pen, is_kernel ? ROLE_DIM : ROLE_TEXT, &dashboard->root,
                   &(TableRow){
                       buffer_text(&title),
                       has_type ? profile_string(dashboard->profile, layer->type) : NULL,
                       format_count(node->calls).text,
                       format_duration(node->gpu_ns).text,
                       is_kernel ? "" : format_duration(node->cpu_ns).text,
                       in_weight ? format_percent(share_of(dashboard, node), 1).text : "",
                       is_kernel ? "" : format_count(node->kernels).text,
                       layer ? profile_string(dashboard->profile, layer->shape) : "",
                       in_weight && node->backward_ns ? format_duration(node->backward_ns).text : "",
                   });
    array_free(&title);
}

Facts dashboard_facts(const Dashboard *dashboard) {
    Facts facts = {0};
    const Node *node = dashboard_selected(dashboard);
    if (!node)
        return facts;
    if (dashboard_shows_engine(dashboard))
        return dashboard_engine_facts(dashboard, node);
    Profile *profile = dashboard->profile;
    facts_add(&facts, "calls", "%s", format_count(node->calls).text);
    if (dashboard->root.operations)
        facts_add(&facts, "GPU", "%s", format_duration(node->gpu_ns).text);
    if (node->kind != NODE_OPERATION)
        facts_add(&facts, "CPU", "%s", format_duration(node->cpu_ns).text);
    if (node->backward_ns && node->kind != NODE_OPERATION)
        facts_add(&facts, "backward", "%s", format_duration(node->backward_ns).text);
    facts_add(&facts, "share", "%s", format_percent(share_of(dashboard, node), 1).text);
    facts_add(&facts, "category", "%s", category_names[node->category]);
    if (node->kind == NODE_LAYER) {
        const Layer *layer = profile_layer(profile, node->layer);
        facts_add(&facts, "type", "%s", profile_string(profile, layer->type));
        facts_add(&facts, "named by", "%s", layer_source_names[layer->source]);
        if (layer->network != NO_ID)
            facts_add(&facts, "network", "%s",
                      profile_string(profile, dashboard->catalog->networks.items[layer->network].name));
        if (layer->shape)
            facts_add(&facts, "input", "%s", profile_string(profile, layer->shape));
        if (layer->has_parameters)
            facts_add(&facts, "parameters", "%s", format_count(layer->parameters).text);
        if (layer->provider)
            facts_add(&facts, "provider", "%s", profile_string(profile, layer->provider));
        if (layer->flops > 0)
            facts_add(&facts, "FLOPs a call", "%s", format_count(layer->flops).text);
        int64_t rate = layer_flops_per_second(layer, node->calls, node->gpu_ns, node->backward_gpu_ns);
        if (rate != UNKNOWN)
            facts_add(&facts, "TFLOP/s", "%.4g", (double)rate / 1e12);
    }
    if (node->label != NO_ID) {
        facts_add(&facts, "longest", "%s", format_duration(node->longest_ns).text);
        add_detail_facts(&facts, profile, profile_label(profile, node->label), node->longest_ns);
    }
    /* Among a kernel's layers, a node has the layer's name. */
    const char *name = node->kind == NODE_OPERATION
                           ? profile_string(profile, profile_label(profile, node->label)->name)
                           : node->name;
    facts_add(&facts, "name", "%s", *name ? name : "(none)");
    return facts;
}

static bool has_named_layers(const Dashboard *dashboard) {
    array_each (total, &dashboard->summary.totals.layers)
        if (profile_layer(dashboard->profile, total->layer)->source < SOURCE_OPERATOR)
            return true;
    return false;
}

static void draw_table(const Dashboard *dashboard, Canvas *canvas, Rect area, const Node *node) {
    Pen pen = {canvas, area.x, area.y, area.x + area.width};
    draw_table_row(pen, ROLE_DIM, &dashboard->root,
                   &(TableRow){"Layer", "Type", "Calls", "GPU time", "CPU time", "Share", "Kernels",
                               "Input shape", "Backward"});
    pen.y++;
    if (node->kind == NODE_LAYER) {
        draw_node_row(dashboard, pen, node);
        pen.y++;
    }
    for (size_t i = 0; i < node->children.count && pen.y < area.y + area.height; i++, pen.y++)
        draw_node_row(dashboard, pen, &node->children.items[i]);
}

static int64_t count_layers(const Node *node) {
    int64_t count = node->kind != NODE_GROUP;
    for (size_t i = 0; node->kind == NODE_GROUP && i < node->children.count; i++)
        count += count_layers(&node->children.items[i]);
    return count;
}

static void draw_group_caption(Pen *pen, const Node *group) {
    Buffer title = {0};
    append_short_signature(&title, group->name);
    int64_t layers = count_layers(group);
    pen_printf(pen, ROLE_DIM, "  %s: %s layer%s", buffer_text(&title), format_count(layers).text,
               plural(layers));
    array_free(&title);
}

void dashboard_draw_details(const Dashboard *dashboard, Canvas *canvas) {
    Rect area = dashboard->details_area;
    int end = area.x + area.width;
    if (!has_named_layers(dashboard) && area.height > 3)
        pen_write(&(Pen){canvas, area.x, area.y + --area.height, end}, ROLE_FAINT,
                  "For layer names, profile with with_stack=True or add layer:TYPE:NAME ranges.");
    const Node *node = dashboard_selected(dashboard);
    if (!node)
        return;
    Pen pen = {canvas, area.x, area.y++, end};
    area.height--;
    pen_write(&pen, ROLE_STRONG, "Operation details");
    const Layer *layer = node->kind == NODE_LAYER ? profile_layer(dashboard->profile, node->layer) : NULL;
    if (node->kind == NODE_GROUP)
        draw_group_caption(&pen, node);
    else if (layer && layer->shape && area.width < WIDE_TABLE)
        pen_printf(&pen, ROLE_DIM, "  input shape: %s", profile_string(dashboard->profile, layer->shape));

    int64_t rate =
        layer ? layer_flops_per_second(layer, node->calls, node->gpu_ns, node->backward_gpu_ns) : UNKNOWN;
    bool is_library_call = layer && layer->source == SOURCE_LIBRARY && layer->flops > 0;
    if (rate != UNKNOWN && !is_library_call)
        pen_printf(&pen, ROLE_DIM, "  %.4g TFLOP/s", (double)rate / 1e12);

    if (node->kind == NODE_OPERATION || is_library_call || (layer && layer->source == SOURCE_KERNEL)) {
        Facts facts = dashboard_facts(dashboard);
        facts_flow(facts.items, facts.count, canvas, area, area.x);
        facts_free(&facts);
    } else {
        draw_table(dashboard, canvas, area, node);
    }
}
