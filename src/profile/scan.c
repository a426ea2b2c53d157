/* Scans that say how far they are. */
#include "profile/scan.h"

#include "base/progress.h"

static bool report(void *profile) {
    uint64_t percent = (uint64_t)(100 * CLAMP(profile_progress(profile), 0, 1));
    progress_report("reading", percent, percent ? 100 : 0);
    return progress_cancelled();
}

void profile_report_progress(Profile *profile) {
    profile_on_progress(profile, report, profile);
}

typedef struct {
    Profile *profile;
    EventVisitor *visit;
    void *context;
    int64_t start;
    double done, share_per_ns; /* a lane's events are taken to be spread evenly */
} Scan;

static bool visit_with_progress(void *context, const StoredEvent *event) {
    const Scan *scan = context;
    profile_set_progress(scan->profile,
                         scan->done + scan->share_per_ns * (double)MAX(event->start - scan->start, 0));
    return scan->visit(scan->context, event);
}

void scan_lanes(Profile *profile, LaneChooser *choose, int64_t start, int64_t end, EventVisitor *visit,
                void *context) {
    const Catalog *catalog = profile_catalog(profile);
    double events = 1, width = MAX((double)MIN(end, catalog->run.duration_ns) - (double)start, 1);
    for (uint32_t lane = 0; lane < catalog->lanes.count; lane++)
        events += choose(context, lane) ? (double)catalog->lanes.items[lane].events : 0;
    Scan scan = {profile, visit, context, .start = start};
    for (uint32_t lane = 0; lane < catalog->lanes.count; lane++) {
        if (!choose(context, lane))
            continue;
        double share = (double)catalog->lanes.items[lane].events / events;
        scan.share_per_ns = share / width;
        profile_scan(profile, lane, start, end, visit_with_progress, &scan);
        scan.done += share;
    }
    profile_set_progress(profile, 0);
}
