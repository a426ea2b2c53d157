/* The timeline as the app sees it. */
#include "view.h"
#include "views/event_facts.h"
#include "views/timeline_gaps.h"

static void *create(Profile *profile, Rect area) {
    Timeline *timeline = memory_new(1, sizeof *timeline);
    timeline_init(timeline, profile, area);
    return timeline;
}

static void destroy(void *timeline) {
    timeline_free(timeline);
    free(timeline);
}

static void place(void *timeline, Rect area) {
    timeline_place(timeline, area);
}

static Reply act(void *timeline, Action action, Key key) {
    if (action == ACTION_OPEN)
        return (Reply){REPLY_OPEN_VIEW, .view = VIEW_DASHBOARD};
    if (action == ACTION_SEARCH || action == ACTION_FILTER)
        return (Reply){REPLY_PROMPT, .label = action == ACTION_SEARCH ? "Search" : "Filter",
                       .example = "a name, a least duration such as >10us, or both"};
    const Timeline *state = timeline;
    if (action == ACTION_BACK && !state->marking && !filter_is_set(&state->filter))
        return (Reply){.kind = REPLY_BACK};
    return reply_message(timeline_act(timeline, action, key));
}

static const char *accept_text(void *timeline, Action purpose, const char *text) {
    return timeline_query(timeline, purpose, text);
}

static Facts details(void *state) {
    const Timeline *timeline = state;
    return timeline->has_selection ? event_facts(timeline->profile, &timeline->selection)
                                   : timeline_gap_facts(timeline);
}

static void draw(void *timeline, Canvas *canvas) {
    timeline_draw(timeline, canvas);
}

static const char *hint(const void *state, Action action, const char *usual) {
    const Timeline *timeline = state;
    const Catalog *catalog = timeline->catalog;
    bool needs_gpu = action == ACTION_LAUNCH || action == ACTION_GPU_WORK || action == ACTION_NEXT_GAP;
    bool is_idle = (!timeline->rows.lines.count && action != ACTION_OPEN) ||
                   (needs_gpu && !catalog->devices.count) ||
                   (action == ACTION_NEXT_PREDICT && !catalog->networks.count) ||
                   (action == ACTION_NEXT_ITERATION && !catalog->loops.count);
    return is_idle ? NULL : usual;
}

const View timeline_view = {
    .title = "Timeline",
    .short_title = "Timeline",
    .create = create,
    .destroy = destroy,
    .place = place,
    .act = act,
    .accept = accept_text,
    .details = details,
    .draw = draw,
    .hint = hint,
};
