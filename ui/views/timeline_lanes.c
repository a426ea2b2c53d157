/* Paints the events of one line. A cell that is nearly full is a coloured bar; one that is not is a
 * glyph whose size is its busy share. */
#include "base/text.h"
#include "views/event_facts.h"
#include "views/timeline.h"
#include "widgets/bars.h"

#include <uchar.h>

enum {
    SOLID_SHARE = FULL_SHARE * 7 / 8,
    HALF_SHARE = FULL_SHARE / 2,
    NARROWEST_NAMED = 3,
    MOST_ROWS_TO_RELATE = 2000,
    /* A colour change costs about 12 bytes, which is what makes a frame slow over SSH. */
    MOST_COLOUR_CHANGES = 24,
};

typedef struct {
    Bucket bucket;
    uint32_t lane;
    bool related; /* to the selection */
    bool solid;
    int run; /* how many cells, from this one on, show the same event as a bar; 0 inside such a run */
    Hue hue;
} Spot;

typedef struct {
    Timeline *timeline;
    Canvas *canvas;
    const Line *line;
    int y, count, rows_seen;
    Spot *spots;
    int name_end; /* of the last bar that has one */
} Painter;

/* In a folded line, a deeper lane shows through where it covers most of a cell. */
static void compose(Painter *painter) {
    const Viewport *viewport = &painter->timeline->viewport;
    Bucket *cells = memory_new((size_t)painter->count, sizeof *cells);
    for (uint32_t i = 0; i < MIN(painter->line->lane_count, MOST_LANES_IN_A_LINE); i++) {
        uint32_t lane = painter->line->first_lane + i;
        renderer_draw(painter->timeline->renderer, lane, viewport->cell_ns, viewport->first_cell,
                      painter->count, cells);
        for (int x = 0; x < painter->count; x++) {
            Spot *spot = &painter->spots[x];
            uint8_t busy = MAX(spot->bucket.busy, cells[x].busy);
            if (cells[x].busy && (cells[x].busy > HALF_SHARE || cells[x].busy >= spot->bucket.busy))
                *spot = (Spot){.bucket = cells[x], .lane = lane};
            spot->bucket.busy = busy;
        }
    }
    free(cells);
}

static void mark_related(Painter *painter, int64_t start, int64_t end) {
    const Viewport *viewport = &painter->timeline->viewport;
    int last = MIN(viewport_column(viewport, MAX(end - 1, start)), painter->count - 1);
    for (int x = MAX(viewport_column(viewport, start), 0); x <= last; x++)
        painter->spots[x].related = true;
}

/* Past a limit the rest of the work's extent is taken as related, so that a frame's cost is bounded. */
static bool relate_operation(void *context, const StoredEvent *operation) {
    Painter *painter = context;
    bool gave_up = ++painter->rows_seen >= MOST_ROWS_TO_RELATE;
    if (gave_up || timeline_launched(painter->timeline, operation))
        mark_related(painter, operation->start, gave_up ? painter->timeline->work.end : operation->end);
    return !gave_up;
}

static bool relate_enclosing(void *context, const StoredEvent *event) {
    Painter *painter = context;
    const Viewport *viewport = &painter->timeline->viewport;
    int last = MIN(viewport_column(viewport, MAX(event->end - 1, event->start)), painter->count - 1);
    for (int x = MAX(viewport_column(viewport, event->start), 0); x <= last; x++)
        painter->spots[x].related |= painter->spots[x].lane == event->lane;
    return false;
}

/* A host selection picks out its GPU work, and a GPU one its launch and all around that. Returns whether
 * this line takes part, in which case the rest of it is muted. */
static bool relate(Painter *painter, RowKind row) {
    Timeline *timeline = painter->timeline;
    const Line *line = painter->line;
    Place launch = timeline->selection.parent;
    bool shows_work = timeline->has_selection && row == ROW_STREAM && timeline->work.operations;
    bool shows_launch = timeline->has_selection && launch.lane != NO_ID &&
                        timeline->catalog->lanes.items[timeline->selection.lane].row == ROW_STREAM &&
                        catalog_lane_track(timeline->catalog, launch.lane) ==
                            catalog_lane_track(timeline->catalog, line->first_lane);
    TimeRange view = viewport_range(&timeline->viewport);
    for (uint32_t lane = line->first_lane;
         lane < line->first_lane + MIN(line->lane_count, MOST_LANES_IN_A_LINE); lane++) {
        if (shows_work)
            profile_scan(timeline->profile, lane, MAX(view.start, timeline->work.start),
                         MIN(view.end, timeline->work.end) + 1, relate_operation, painter);
        else if (shows_launch)
            profile_scan(timeline->profile, lane, launch.start, launch.start + 1, relate_enclosing, painter);
    }
    return shows_work || shows_launch;
}

static bool continues(const Spot *spot) {
    return spot->bucket.busy && !spot->bucket.begins && spot->lane == spot[-1].lane &&
           spot->bucket.label == spot[-1].bucket.label;
}

static void classify(Painter *painter, bool muting) {
    Spot *spots = painter->spots;
    for (int x = 0; x < painter->count; x++) {
        Spot *spot = &spots[x];
        if (!spot->bucket.busy)
            continue;
        bool in_long_event = (x && continues(spot)) || (x + 1 < painter->count && continues(spot + 1));
        spot->solid =
            spot->bucket.busy >= SOLID_SHARE || (in_long_event && spot->bucket.largest > HALF_SHARE);
        spot->hue = muting && !spot->related
                        ? HUE_MUTED
                        : hue_of_label(profile_label(painter->timeline->profile, spot->bucket.label));
    }
    for (int x = 0, first = 0; x < painter->count; x++) {
        if (!(x && spots[x].solid && spots[x - 1].solid && continues(&spots[x])))
            first = x;
        spots[first].run = x - first + 1;
    }
}

static int count_colour_changes(const Painter *painter) {
    int changes = 0;
    const Spot *previous = NULL;
    for (const Spot *spot = painter->spots; spot < painter->spots + painter->count; spot++) {
        changes += spot->bucket.busy && previous && previous->hue != spot->hue;
        previous = spot->bucket.busy ? spot : previous;
    }
    return changes;
}

/* Muted only if all the cells are. */
static Hue commonest_hue(const Painter *painter, int first, int end) {
    int weights[HUE_COUNT] = {0};
    Hue winner = HUE_MUTED;
    for (const Spot *spot = painter->spots + first; spot < painter->spots + end; spot++)
        if (spot->hue != HUE_MUTED && (weights[spot->hue] += spot->bucket.busy) > weights[winner])
            winner = spot->hue;
    return winner;
}

/* Where hues change at nearly every cell, each block of cells takes the hue that covers most of it.
 * Named bars, and the difference between muted and not, are kept. */
static void calm_colours(Painter *painter) {
    for (int block = 2; block <= 16 && count_colour_changes(painter) > MOST_COLOUR_CHANGES; block *= 2) {
        for (int first = -(int)(painter->timeline->viewport.first_cell % block); first < painter->count;
             first += block) {
            int end = MIN(first + block, painter->count);
            Hue winner = commonest_hue(painter, MAX(first, 0), end);
            for (Spot *spot = painter->spots + MAX(first, 0); spot < painter->spots + end; spot++)
                if (spot->hue != HUE_MUTED && spot->run && spot->run < NARROWEST_NAMED)
                    spot->hue = winner;
        }
    }
}

static void paint_glyph(Painter *painter, int x, bool underline) {
    static const char32_t slivers[] = U"▏▏▎▍▌▋▊▊▊";
    const Spot *spot = &painter->spots[x];
    bool predict = profile_label(painter->timeline->profile, spot->bucket.label)->flags & FLAG_PREDICT;
    /* A sliver has an eighth of a cell's ink, too much for a crowd of events that cover less. */
    bool crowded = spot->bucket.busy < FULL_SHARE / 8 && x && x + 1 < painter->count &&
                   spot[-1].bucket.busy && spot[1].bucket.busy;
    uint32_t glyph = predict && !spot->bucket.several && spot->bucket.begins ? U'◆'
                     : spot->bucket.several || crowded
                         ? level_glyph(spot->bucket.busy, FULL_SHARE)
                         : slivers[(spot->bucket.busy * 8 + HALF_SHARE) / FULL_SHARE];
    Style style = theme_ink(&painter->canvas->theme, spot->hue);
    style.attributes |= underline ? STYLE_UNDERLINE : 0;
    canvas_put(painter->canvas, GUTTER_WIDTH + x, painter->y, glyph, style);
}

/* A bar's second cell lies wholly inside its event, which an iteration needs for its number. */
static void paint_title(Painter *painter, int x, int indent, Style style) {
    const Spot *spot = &painter->spots[x];
    Profile *profile = painter->timeline->profile;
    StoredEvent event = {.label = spot->bucket.label, .iteration = NO_ID};
    if (profile_label(profile, event.label)->flags & FLAG_ITERATION)
        profile_event_beside(profile, spot->lane, viewport_time(&painter->timeline->viewport, x + 2), -1,
                             BACKWARD, &event);
    Buffer title = {0};
    append_event_title(&title, profile, &event);
    const char *text = buffer_text(&title), *own_name = text_after(text, "inferred ");
    bool is_cut = text_width(text) > spot->run - indent;
    painter->name_end =
        x + indent +
        canvas_text(painter->canvas, GUTTER_WIDTH + x + indent, painter->y, spot->run - indent,
                    is_cut && own_name && spot->hue == HUE_LOOP ? own_name : text, style);
    array_free(&title);
}

static void paint_bar(Painter *painter, int x, bool underline) {
    const Spot *spot = &painter->spots[x];
    const Theme *theme = &painter->canvas->theme;
    /* Shades alternate with depth, which parts a bar from the one above it. */
    Style style = theme_fill(theme, spot->hue,
                             painter->timeline->catalog->lanes.items[painter->line->first_lane].depth % 2);
    style.attributes |= underline ? STYLE_UNDERLINE : 0;
    canvas_fill(painter->canvas, (Rect){GUTTER_WIDTH + x, painter->y, spot->run, 1}, ' ', style);
    /* A thin edge parts a bar from a neighbour that looks the same, or whose name would run into its own. */
    bool follows_name = spot->run > NARROWEST_NAMED && painter->name_end == x;
    bool edged = x && spot[-1].solid &&
                 (spot[-1].hue == spot->hue || follows_name || theme->palette != PALETTE_256) &&
                 (spot->run > 1 || !spot[-1].run);
    /* Short scraps of a folded Python stack would be only noise. */
    bool is_scrap =
        spot->hue == HUE_MUTED && painter->line->lane_count > 1 && spot->run < 4 * NARROWEST_NAMED;
    if (edged && !is_scrap)
        canvas_put(painter->canvas, GUTTER_WIDTH + x, painter->y, U'▏', style);
    if (spot->run >= NARROWEST_NAMED && !is_scrap)
        paint_title(painter, x, edged, style);
}

static void paint_spots(Painter *painter) {
    for (int x = 0; x < painter->count; x++) {
        const Spot *spot = &painter->spots[x];
        /* With few colours or none, muting does not show. */
        bool underline = spot->related && painter->canvas->theme.palette != PALETTE_256;
        if (spot->solid && spot->run)
            paint_bar(painter, x, underline);
        else if (spot->bucket.busy && !spot->solid)
            paint_glyph(painter, x, underline);
    }
}

/* Only wide bars keep their own colour and name. */
static void paint_in_one_colour(Painter *painter) {
    enum { NARROWEST_KEPT = 12 };
    Style ink = theme_ink(&painter->canvas->theme, commonest_hue(painter, 0, painter->count));
    for (int x = 0; x < painter->count; x++) {
        const Spot *spot = &painter->spots[x];
        if (spot->run >= NARROWEST_KEPT) {
            paint_bar(painter, x, false);
            x += spot->run - 1;
        } else {
            canvas_put(painter->canvas, GUTTER_WIDTH + x, painter->y,
                       spot->bucket.busy ? level_glyph(spot->bucket.busy * 7 / 8, FULL_SHARE) : ' ', ink);
        }
    }
}

static void paint_selection(Painter *painter) {
    Timeline *timeline = painter->timeline;
    const StoredEvent *event = &timeline->selection;
    int first = MAX(viewport_column(&timeline->viewport, event->start), 0);
    int last =
        MIN(viewport_column(&timeline->viewport, MAX(event->end - 1, event->start)), painter->count - 1);
    if (!timeline->has_selection || !line_has_lane(painter->line, event->lane) || last < first)
        return;
    Style style = theme_selected_fill(&painter->canvas->theme);
    Rect bar = {GUTTER_WIDTH + first, painter->y, last - first + 1, 1};
    Buffer title = {0};
    append_event_title(&title, timeline->profile, event);
    canvas_fill(painter->canvas, bar, style.attributes & STYLE_REVERSE ? ' ' : U'═', style);
    if (bar.width >= NARROWEST_NAMED)
        canvas_text(painter->canvas, bar.x, bar.y, bar.width, buffer_text(&title), style);
    array_free(&title);
}

void timeline_draw_lanes(Timeline *timeline, Canvas *canvas, const Line *line, int y, bool thrifty) {
    Painter painter = {timeline, canvas, line, y, timeline->viewport.columns, .name_end = -1};
    painter.spots = memory_new((size_t)painter.count, sizeof *painter.spots);
    compose(&painter);
    classify(&painter, relate(&painter, timeline->catalog->lanes.items[line->first_lane].row));
    if (thrifty) {
        paint_in_one_colour(&painter);
    } else {
        calm_colours(&painter);
        paint_spots(&painter);
    }
    paint_selection(&painter);
    free(painter.spots);
}
