#include "base/text.h"
#include "base/units.h"
#include "views/hotspots.h"

#include <string.h>

static const char *const pane_titles[PANE_COUNT] = {"Flame graph", "Functions", "Libraries", "Threads"};

static void *create(Profile *profile, Rect area) {
    HotspotView *view = memory_new(1, sizeof *view);
    *view = (HotspotView){profile, profile_catalog(profile), profile_stacks(profile), .area = area,
                          .layer = NO_ID};
    view->names = memory_new(view->stacks.functions.count, sizeof *view->names);
    for (uint32_t id = 0; id < view->stacks.functions.count && !profile_should_stop(profile); id++)
        view->names[id] = profile_string(profile, hotspots_function(view, id)->name);
    view->flame.matches = memory_new(view->stacks.functions.count, sizeof(bool));
    return view;
}

static void destroy(void *state) {
    HotspotView *view = state;
    source_close(view);
    for (HotPane pane = 0; pane < PANE_COUNT; pane++)
        table_free(&view->tables[pane]);
    array_free(&view->flame.search);
    free(view->flame.matches);
    hotspots_free(&view->hot);
    stacks_free(&view->stacks);
    free(view->names);
    free(view);
}

static void place(void *state, Rect area) {
    HotspotView *view = state;
    view->area = area;
    bottom_up_place(view);
    threads_place(view);
    source_place(view);
}

/* Changes nothing if it is interrupted. */
static void count_samples(HotspotView *view, SampleScope scope, bool gpu_idle) {
    SampleFocus wanted = ALL_SAMPLES;
    wanted.gpu_idle = gpu_idle;
    wanted.layer = scope == SAMPLES_OF_LAYER ? view->layer : NO_ID;
    if (scope == SAMPLES_OF_MARK) {
        wanted.focus.start = view->mark.start;
        wanted.focus.end = view->mark.end;
    }
    Hotspots hot = profile_hotspots(view->profile, &view->stacks, &wanted);
    if (profile_interrupted(view->profile)) {
        hotspots_free(&hot);
        return;
    }
    hotspots_free(&view->hot);
    view->hot = hot;
    view->scope = scope;
    view->gpu_idle = gpu_idle;
    view->is_counted = true;
    source_close(view);
    flame_reset(view);
    bottom_up_reset(view);
    threads_reset(view);
}

static bool has_scope(const HotspotView *view, SampleScope scope) {
    return scope == SAMPLES_OF_MARK    ? view->mark.end > view->mark.start
           : scope == SAMPLES_OF_LAYER ? view->layer != NO_ID
                                       : true;
}

/* It follows a new mark or layer, and otherwise keeps its place. */
static void enter(void *state, Position position) {
    HotspotView *view = state;
    const Label *label = position.selection ? profile_label(view->profile, position.selection->label) : NULL;
    uint32_t layer =
        label && label->flags & FLAG_LAYER && !(label->flags & FLAG_PREDICT) ? label->layer : NO_ID;
    bool mark_moved = position.mark.start != view->mark.start || position.mark.end != view->mark.end;
    bool layer_moved = layer != view->layer;
    view->mark = position.mark;
    view->layer = layer;
    if (view->is_counted && !mark_moved && !layer_moved)
        return;
    SampleScope scope = has_scope(view, SAMPLES_OF_MARK)    ? SAMPLES_OF_MARK
                        : has_scope(view, SAMPLES_OF_LAYER) ? SAMPLES_OF_LAYER
                                                            : SAMPLES_OF_RUN;
    bool changed =
        scope != view->scope || (scope == SAMPLES_OF_MARK ? mark_moved : scope == SAMPLES_OF_LAYER);
    if (changed || !view->is_counted)
        count_samples(view, scope, view->gpu_idle);
    /* A layer is often selected by chance, and most are shorter than the time between samples. */
    if (view->scope == SAMPLES_OF_LAYER && !view->hot.samples)
        count_samples(view, SAMPLES_OF_RUN, view->gpu_idle);
}

static const char *next_scope(HotspotView *view) {
    SampleScope next = view->scope;
    do
        next = (next + 1) % SAMPLE_SCOPE_COUNT;
    while (!has_scope(view, next));
    if (next == view->scope)
        return "Mark a range or select a layer in the timeline to see only its samples";
    count_samples(view, next, view->gpu_idle);
    return NULL;
}

static const char *toggle_gpu_idle(HotspotView *view) {
    if (!view->catalog->devices.count)
        return "This profile has no GPU data";
    count_samples(view, view->scope, !view->gpu_idle);
    return NULL;
}

static uint32_t selected_function(const HotspotView *view) {
    if (view->pane == PANE_FLAME)
        return view->hot.nodes.items[view->flame.selected].function;
    const HotRow *row = view->pane == PANE_FUNCTIONS ? bottom_up_selected(view) : NULL;
    return row ? row->function : NO_ID;
}

static const char *open_row(HotspotView *view) {
    const HotRow *row = bottom_up_selected(view);
    if (row && view->pane == PANE_FUNCTIONS) {
        flame_show(view, row->function);
        view->pane = PANE_FLAME;
    } else if (row) {
        table_set_filter(&view->tables[PANE_FUNCTIONS],
                         function_library_name(view->profile, hotspots_function(view, row->function)));
        view->pane = PANE_FUNCTIONS;
    }
    return NULL;
}

static Reply act_in_table(HotspotView *view, Action action, Key key) {
    Table *table = &view->tables[view->pane];
    if (action == ACTION_BACK && !table->filter.count)
        return (Reply){.kind = REPLY_BACK};
    if (action == ACTION_BACK)
        table_set_filter(table, "");
    else if (action == ACTION_OPEN)
        return reply_message(open_row(view));
    else if (action == ACTION_CALLER)
        return reply_message(bottom_up_select_caller(view));
    else
        table_act(table, action, key);
    return reply_message(NULL);
}

static bool click_pane(HotspotView *view, Key key) {
    for (int pane = 0, end = 1; key.y == view->area.y && pane < PANE_COUNT; pane++) {
        end += text_width(pane_titles[pane]) + 2;
        if (key.x < end) {
            source_close(view);
            view->pane = pane;
            return true;
        }
    }
    return false;
}

static Reply act(void *state, Action action, Key key) {
    HotspotView *view = state;
    if (!view->catalog->sampling.samples)
        return (Reply){.kind = action == ACTION_BACK ? REPLY_BACK : REPLY_STAY};
    if (action == ACTION_SCOPE || action == ACTION_DEVICE)
        return reply_message(action == ACTION_SCOPE ? next_scope(view) : toggle_gpu_idle(view));
    if (action == ACTION_CLICK && click_pane(view, key))
        return reply_message(NULL);
    if (view->source.file && action != ACTION_GROUP)
        return reply_message(source_act(view, action, key));
    switch (action) {
    case ACTION_GROUP:
        source_close(view);
        view->pane = (view->pane + 1) % PANE_COUNT;
        return reply_message(NULL);
    case ACTION_SOURCE:
        return reply_message(source_open(view, selected_function(view)));
    case ACTION_SEARCH:
        return (Reply){REPLY_PROMPT, .label = view->pane == PANE_FLAME ? "Search" : "Filter",
                       .example = "part of a name"};
    default:
        if (view->pane != PANE_FLAME)
            return act_in_table(view, action, key);
        if (action == ACTION_BACK && !view->flame.zoomed && !view->flame.search.count)
            return (Reply){.kind = REPLY_BACK};
        return reply_message(flame_act(view, action, key));
    }
}

static const char *accept_text(void *state, Action purpose, const char *text) {
    (void)purpose;
    HotspotView *view = state;
    if (view->pane == PANE_FLAME)
        return flame_search(view, text);
    table_set_filter(&view->tables[view->pane], text);
    return NULL;
}

static Facts details(void *state) {
    const HotspotView *view = state;
    Facts facts = {0};
    if (view->pane == PANE_FLAME)
        return flame_facts(view);
    if (selected_function(view) != NO_ID)
        add_function_facts(&facts, view, selected_function(view));
    return facts;
}

static void draw_header(const HotspotView *view, Canvas *canvas) {
    Pen pen = {canvas, 1, view->area.y, view->area.width - 1};
    for (HotPane pane = 0; pane < PANE_COUNT; pane++)
        pen_printf(&pen, pane == view->pane ? ROLE_SELECTED : ROLE_DIM, " %s ", pane_titles[pane]);
    pen = (Pen){canvas, 1, view->area.y + 1, view->area.width - 1};
    if (view->scope == SAMPLES_OF_LAYER)
        pen_printf(&pen, ROLE_STRONG, "Layer %s",
                   profile_string(view->profile, profile_layer(view->profile, view->layer)->name));
    else if (view->scope == SAMPLES_OF_MARK)
        pen_printf(&pen, ROLE_STRONG, "Marked %s", format_duration(view->mark.end - view->mark.start).text);
    else
        pen_write(&pen, ROLE_STRONG, view->gpu_idle ? "Working window" : "Whole run");
    if (view->gpu_idle)
        pen_write(&pen, ROLE_ACCENT, " while the GPU was idle");
    const Sampling *sampling = &view->catalog->sampling;
    pen_printf(&pen, ROLE_TEXT, "  %s sample%s", format_count(view->hot.samples).text,
               plural(view->hot.samples));
    int64_t cpu_ns;
    if (!__builtin_mul_overflow(view->hot.samples, sampling->period_ns, &cpu_ns))
        pen_printf(&pen, ROLE_DIM, " · %s of CPU time", format_duration(cpu_ns).text);
    if (sampling->lost)
        pen_printf(&pen, ROLE_WARNING, "  %s lost", format_count(sampling->lost).text);
}

static void draw_absence(const HotspotView *view, Canvas *canvas) {
    Rect area = {2, view->area.y + 1, view->area.width - 4, view->area.height - 1};
    const char *advice = view->catalog->sampling.period_ns
                             ? "The program used too little CPU time. Raise the rate, as in --sample=4999."
                             : "To see where the CPU's time goes, record with dlperf-tui run --sample.";
    array_each (anomaly, &view->catalog->anomalies)
        if (!strcmp(profile_string(view->profile, anomaly->kind), "sampling-refused"))
            advice = profile_string(view->profile, anomaly->message);
    int lines = canvas_paragraph(canvas, area, "This profile has no CPU samples.", ROLE_STRONG);
    canvas_paragraph(canvas, (Rect){area.x, area.y + lines, area.width, area.height - lines}, advice,
                     ROLE_TEXT);
}

static void draw(void *state, Canvas *canvas) {
    HotspotView *view = state;
    if (!view->catalog->sampling.samples) {
        draw_absence(view, canvas);
        return;
    }
    draw_header(view, canvas);
    if (view->source.file)
        source_draw(view, canvas);
    else if (view->pane == PANE_FLAME)
        flame_draw(view, canvas);
    else if (view->pane == PANE_THREADS)
        threads_draw(view, canvas);
    else
        bottom_up_draw(view, canvas);
}

static const char *hint(const void *state, Action action, const char *usual) {
    const HotspotView *view = state;
    bool in_source = view->source.file, in_flame = view->pane == PANE_FLAME && !in_source;
    if (!view->catalog->sampling.samples)
        return action == ACTION_BACK ? usual : NULL;
    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
        return in_flame ? usual : NULL;
    case ACTION_OPEN:
        return in_flame ? usual : in_source || view->pane == PANE_THREADS ? NULL : "show";
    case ACTION_SOURCE:
        return in_source || view->pane > PANE_FUNCTIONS ? NULL : usual;
    case ACTION_SEARCH:
    case ACTION_CALLER:
        return in_source || view->pane == PANE_THREADS ? NULL : usual;
    case ACTION_DEVICE:
        return view->catalog->devices.count ? usual : NULL;
    default:
        return usual;
    }
}

const View hotspots_view = {
    .title = "Hotspots",
    .short_title = "Hot",
    .create = create,
    .destroy = destroy,
    .place = place,
    .enter = enter,
    .act = act,
    .accept = accept_text,
    .details = details,
    .draw = draw,
    .hint = hint,
};
