#include "views/timeline.h"

static void adopt_selection(Timeline *timeline, const StoredEvent *event) {
    timeline->has_selection = true;
    timeline->selection = *event;
    timeline->work = event->work;
    timeline->last_iteration = NO_ID;
    /* An iteration also owns what other threads launched during it. */
    Scope iteration;
    bool is_block = profile_label(timeline->profile, event->label)->flags & FLAG_BLOCK;
    if (!is_block && profile_label(timeline->profile, event->label)->flags & FLAG_ITERATION &&
        profile_scope(timeline->profile, SCOPE_ITERATION, event->iteration, &iteration)) {
        timeline->work = (GpuWork){iteration.measure.operations, iteration.measure.gpu_ns,
                                   iteration.gpu_start, iteration.gpu_end};
        timeline->last_iteration = iteration.last;
    }
}

void timeline_select(Timeline *timeline, const StoredEvent *event) {
    adopt_selection(timeline, event);
    if (timeline->cursor >= timeline->rows.lines.count ||
        !line_has_lane(&timeline->rows.lines.items[timeline->cursor], event->lane))
        timeline->cursor = rows_reveal(&timeline->rows, event->lane);
    viewport_reveal(&timeline->viewport, (TimeRange){event->start, event->end});
    TimeRange view = viewport_range(&timeline->viewport);
    timeline->anchor = (MAX(event->start, view.start) + MIN(event->end, view.end)) / 2;
}

static int64_t distance(const StoredEvent *event, int64_t time) {
    return time < event->start ? event->start - time : MAX(time - MAX(event->end - 1, event->start), 0);
}

void timeline_select_near(Timeline *timeline, size_t line_index, int64_t time, TimeRange reach) {
    const Line *line = &timeline->rows.lines.items[line_index];
    Filter *filter = filter_is_set(&timeline->filter) ? &timeline->filter : NULL;
    int64_t nearest = INT64_MAX;
    StoredEvent best = {0};
    /* Deeper lanes are drawn on top, so they win a tie. */
    for (uint32_t lane = line->first_lane;
         lane < line->first_lane + MIN(line->lane_count, MOST_LANES_IN_A_LINE); lane++) {
        for (Direction direction = BACKWARD; direction <= FORWARD; direction += 2) {
            StoredEvent event;
            bool found = filter
                             ? profile_search(timeline->profile, &(SearchTerms){{filter}, lane, 1},
                                              &(StoredEvent){.start = time, .lane = NO_ID}, direction, &event)
                             : profile_event_beside(timeline->profile, lane, time + 1, -1, direction, &event);
            if (found && event.start <= reach.end && event.end >= reach.start &&
                distance(&event, time) <= nearest) {
                nearest = distance(&event, time);
                best = event;
            }
        }
    }
    if (profile_interrupted(timeline->profile))
        return;
    timeline->cursor = line_index;
    timeline->has_selection = false;
    timeline->work = (GpuWork){0};
    timeline->anchor = time;
    if (nearest < INT64_MAX)
        adopt_selection(timeline, &best);
}

bool timeline_launched(const Timeline *timeline, const StoredEvent *operation) {
    const StoredEvent *host = &timeline->selection;
    if (timeline->last_iteration != NO_ID)
        return operation->iteration >= host->iteration && operation->iteration <= timeline->last_iteration;
    Place launch = operation->parent;
    return launch.lane != NO_ID &&
           timeline->catalog->lanes.items[launch.lane].track ==
               timeline->catalog->lanes.items[host->lane].track &&
           launch.start >= host->start && launch.start < MAX(host->end, host->start + 1);
}

bool timeline_select_gpu_work(Timeline *timeline) {
    for (uint32_t lane = 0; timeline->work.operations && lane < timeline->catalog->lanes.count; lane++) {
        StoredEvent operation;
        if (timeline->catalog->lanes.items[lane].row == ROW_STREAM &&
            profile_event_at(timeline->profile, (Place){lane, timeline->work.start}, &operation) &&
            timeline_launched(timeline, &operation)) {
            timeline_select(timeline, &operation);
            return true;
        }
    }
    return false;
}
