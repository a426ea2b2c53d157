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

const View timeline_view = {"Timeline", "Timeline", create,      destroy, place,
                            NULL,       act,        accept_text, details, draw};
