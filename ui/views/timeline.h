/* The timeline view. timeline.c handles its keys, timeline_select.c finds what to select, and the other
 * timeline_*.c files draw its parts. */
#pragma once

#include "actions.h"
#include "canvas.h"
#include "views/timeline_rows.h"
#include "views/viewport.h"

enum { GUTTER_WIDTH = 14, TIMELINE_HEADER_LINES = 3, MOST_LANES_IN_A_LINE = 64 };

typedef enum { MARK_NONE, MARK_GROWING, MARK_SET } MarkState;

typedef struct {
    Profile *profile;
    const Catalog *catalog;
    Renderer *renderer;
    Rect area, lanes_area, details_area;
    Viewport viewport;
    Rows rows;
    size_t cursor, top; /* lines */

    bool has_selection;
    StoredEvent selection;
    GpuWork work;            /* what the selection launched */
    uint32_t last_iteration; /* if the selection is an iteration, the last one nested in it; else NO_ID */
    int64_t anchor;          /* the time that moving up and down keeps to */

    MarkState marking;
    TimeRange mark, mark_origin;     /* empty when there is none */
    TimeRange shown_range, own_mark; /* a mark that another view set, and the one that it replaced */
    Filter search, filter;
    ARRAY(uint8_t) overview; /* each column's busy share; empty until it is drawn */
} Timeline;

void timeline_init(Timeline *timeline, Profile *profile, Rect area);
void timeline_free(Timeline *timeline);
void timeline_place(Timeline *timeline, Rect area);
/* These return a message for the user, or NULL. */
const char *timeline_act(Timeline *timeline, Action action, Key key);
const char *timeline_query(Timeline *timeline, Action purpose, const char *text);
/* Selects the event and zooms to it. */
bool timeline_show(Timeline *timeline, Place place);
/* Marks the range and zooms to it. The mark is only lent: dropping it brings back the user's own. */
void timeline_show_range(Timeline *timeline, TimeRange range);
void timeline_drop_shown_range(Timeline *timeline);
void timeline_draw(Timeline *timeline, Canvas *canvas);

/* For the timeline's own files. */

/* Moves the cursor to the event's line and the view to its time. */
void timeline_select(Timeline *timeline, const StoredEvent *event);
/* Moves the cursor, and selects the line's event nearest to `time` within `reach`, if there is one. */
void timeline_select_near(Timeline *timeline, size_t line, int64_t time, TimeRange reach);
bool timeline_select_gpu_work(Timeline *timeline);
/* Whether the selection launched this GPU operation. */
bool timeline_launched(const Timeline *timeline, const StoredEvent *operation);
void timeline_draw_header(Timeline *timeline, Canvas *canvas);
/* A `thrifty` line keeps to one colour, which takes far fewer bytes. */
void timeline_draw_lanes(Timeline *timeline, Canvas *canvas, const Line *line, int y, bool thrifty);
void timeline_draw_counter(const Timeline *timeline, Canvas *canvas, uint32_t id, int y);
void timeline_describe_counter(const Timeline *timeline, Pen *pen, uint32_t id);
const char *timeline_counter_title(const Timeline *timeline, uint32_t id);

/* The mark, or else the view without the margin that fitting added, which depends on the screen's width. */
static inline TimeRange timeline_summary_range(const Timeline *timeline) {
    return timeline->mark.end > timeline->mark.start ? timeline->mark : timeline->viewport.wanted;
}
