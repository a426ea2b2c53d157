#include "view.h"

extern const View timeline_view;
extern const View dashboard_view;
extern const View findings_view;
extern const View hotspots_view;
extern const View ranks_view;
extern const View browser_view;
extern const View statistics_view;
extern const View iterations_view;
extern const View diff_view;

const View *const views[VIEW_COUNT] = {
    [VIEW_TIMELINE] = &timeline_view,
    [VIEW_DASHBOARD] = &dashboard_view,
    [VIEW_FINDINGS] = &findings_view,
    [VIEW_HOTSPOTS] = &hotspots_view,
    [VIEW_RANKS] = &ranks_view,
    [VIEW_BROWSER] = &browser_view,
    [VIEW_STATISTICS] = &statistics_view,
    [VIEW_ITERATIONS] = &iterations_view,
    [VIEW_DIFF] = &diff_view,
};
