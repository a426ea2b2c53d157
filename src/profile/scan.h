#pragma once

#include "dlperf/profile.h"

typedef bool LaneChooser(void *context, uint32_t lane);

/* profile_scan on each chosen lane in turn, which also sets the profile's progress. */
void scan_lanes(Profile *profile, LaneChooser *choose, int64_t start, int64_t end, EventVisitor *visit,
                void *context);

/* The rows whose events give a layer its CPU or GPU time. */
static inline bool row_has_layer_time(RowKind row) {
    return row == ROW_FUNCTIONS || row == ROW_LAYERS || row == ROW_API || row == ROW_STREAM;
}
