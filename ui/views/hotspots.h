/* The Hotspots view. hotspots_view.c chooses the samples and routes keys to one of the panes in the other
 * hotspots_*.c files. Everything is added up when the scope changes, and never for a frame. */
#pragma once

#include "dlperf/hotspots.h"
#include "view.h"
#include "widgets/table.h"

typedef enum { PANE_FLAME, PANE_FUNCTIONS, PANE_LIBRARIES, PANE_THREADS, PANE_COUNT } HotPane;
typedef enum { SAMPLES_OF_RUN, SAMPLES_OF_MARK, SAMPLES_OF_LAYER, SAMPLE_SCOPE_COUNT } SampleScope;

typedef struct {
    uint32_t selected, zoomed; /* nodes */
    uint32_t top;              /* the depth on the first line */
    Buffer search;
    bool *matches; /* by function */
    int64_t matched_samples;
} Flame;

typedef struct {
    StringId file; /* 0 while no source is shown */
    Buffer text;
    IdArray line_starts; /* empty if the file could not be read: only the sampled lines are then listed */
    size_t first_hot, hot_count;
    const char *problem;
    Table table;
} SourcePane;

typedef struct {
    Profile *profile;
    const Catalog *catalog;
    Stacks stacks;
    const char **names; /* by function */
    Rect area;

    SampleScope scope;
    TimeRange mark;
    uint32_t layer; /* of the timeline's selection, or NO_ID */
    bool gpu_idle, is_counted;
    Hotspots hot;

    HotPane pane;
    Flame flame;
    Table tables[PANE_COUNT]; /* the flame graph's is unused */
    SourcePane source;
} HotspotView;

enum { HOTSPOT_HEADER_LINES = 2 };
#define NO_SAMPLES_HERE "No sample was taken in this part of the run."

static inline Rect hotspots_body(const HotspotView *view) {
    Rect area = view->area;
    return (Rect){1, area.y + HOTSPOT_HEADER_LINES, MAX(area.width - 2, 1),
                  MAX(area.height - HOTSPOT_HEADER_LINES, 1)};
}

static inline const Function *hotspots_function(const HotspotView *view, uint32_t id) {
    return &view->stacks.functions.items[id];
}

Hue hue_of_function(const Function *function);
/* Draws a rule with a title across the top of `area`. */
void hotspots_draw_divider(Canvas *canvas, Rect area, const char *title);
/* Its figures over all its callers, where it is, and last its whole name. */
void add_function_facts(Facts *facts, const HotspotView *view, uint32_t id);

/* After the samples have changed. */
void flame_reset(HotspotView *view);
/* These return a message for the user, or NULL. */
const char *flame_act(HotspotView *view, Action action, Key key);
const char *flame_search(HotspotView *view, const char *text);
/* Selects the function's widest frame. */
void flame_show(HotspotView *view, uint32_t function);
Facts flame_facts(const HotspotView *view);
void flame_draw(HotspotView *view, Canvas *canvas);

/* The bottom-up tables, by function and by library. */
void bottom_up_reset(HotspotView *view);
void bottom_up_place(HotspotView *view);
/* NULL if there is none. */
const HotRow *bottom_up_selected(const HotspotView *view);
const char *bottom_up_select_caller(HotspotView *view);
void bottom_up_draw(HotspotView *view, Canvas *canvas);

void threads_reset(HotspotView *view);
void threads_place(HotspotView *view);
void threads_draw(HotspotView *view, Canvas *canvas);

/* Opens on the function's hottest line. Returns a message if it has no source. */
const char *source_open(HotspotView *view, uint32_t function);
void source_close(HotspotView *view);
void source_place(HotspotView *view);
const char *source_act(HotspotView *view, Action action, Key key);
void source_draw(HotspotView *view, Canvas *canvas);
