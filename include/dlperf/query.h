/* Reading a stored profile. The cost of each query follows its answer, not the profile's size.
 * A query that meets damage returns nothing and leaves a message in profile_failure. */
#pragma once

#include "base/error.h"
#include "dlperf/samples.h"

typedef struct Profile Profile;

/* The small tables, loaded on opening. The ids in them have been checked. */
typedef struct {
    Run run;
    Outline outline;
    ARRAY(Anomaly) anomalies;
    ARRAY(Process) processes;
    ARRAY(Device) devices;
    ARRAY(Track) tracks;
    Sampling sampling;
    ARRAY(SampledThread) sampled_threads;
    ARRAY(Counter) counters;
    ARRAY(Lane) lanes; /* by track, row and depth */
    ARRAY(Network) networks;
    ARRAY(Loop) loops;
} Catalog;

void profile_close(Profile *profile);
const Catalog *profile_catalog(const Profile *profile);
/* NULL while all is well. */
const char *profile_failure(const Profile *profile);

/* `should_stop` is asked now and then during long queries. Once it says yes, scans return nothing until
 * profile_take_interruption has been called. */
void profile_on_progress(Profile *profile, bool (*should_stop)(void *context), void *context);
/* Asks at once, for long work between queries. */
bool profile_should_stop(Profile *profile);
bool profile_interrupted(const Profile *profile);
bool profile_take_interruption(Profile *profile);
/* How much of a long query is done, from 0 to 1; 0 if it does not say. */
void profile_set_progress(Profile *profile, double share);
double profile_progress(const Profile *profile);

/* Never NULL, and valid until the profile is closed. */
const char *profile_string(Profile *profile, StringId id);
const Label *profile_label(Profile *profile, uint32_t id);
const Layer *profile_layer(Profile *profile, uint32_t id);
const Detail *profile_detail(Profile *profile, uint32_t id);

typedef struct {
    uint32_t lane, tie; /* with `start`, its identity */
    int64_t start, end;
    uint32_t label, call, iteration, correlation;
    Place parent; /* its caller; for GPU work, its launch */
    Place callee; /* the longest */
    int64_t children_ns;
    GpuWork work;
} StoredEvent;

typedef enum { BACKWARD = -1, FORWARD = 1 } Direction;

bool profile_event_at(Profile *profile, Place place, StoredEvent *event);
/* The lane's nearest event strictly after or before (start, tie). A tie of -1 comes before all others. */
bool profile_event_beside(Profile *profile, uint32_t lane, int64_t start, int64_t tie, Direction direction,
                          StoredEvent *event);

/* Returns false to stop. It must not start another scan. */
typedef bool EventVisitor(void *context, const StoredEvent *event);
/* Visits, in time order, the lane's events that overlap [start, end). */
void profile_scan(Profile *profile, uint32_t lane, int64_t start, int64_t end, EventVisitor *visit,
                  void *context);

Account profile_account(Profile *profile, uint32_t device, int64_t start, int64_t end);

bool profile_scope(Profile *profile, ScopeKind kind, uint32_t id, Scope *scope);
/* The nearest scope strictly after or before (start, id), of one network or loop, or of any for NO_ID. */
bool profile_scope_beside(Profile *profile, ScopeKind kind, uint32_t owner, int64_t start, int64_t id,
                          Direction direction, Scope *scope);
/* Those that start from `first_start` to `last_start`, in id order. A scan. */
ScopeArray profile_scopes(Profile *profile, ScopeKind kind, int64_t first_start, int64_t last_start);

static inline const Track *catalog_lane_track(const Catalog *catalog, uint32_t lane) {
    return &catalog->tracks.items[catalog->lanes.items[lane].track];
}

static inline const Process *catalog_lane_process(const Catalog *catalog, uint32_t lane) {
    return &catalog->processes.items[catalog_lane_track(catalog, lane)->process];
}

/* A block's events are those begun or launched during it in its process. */
static inline bool block_holds(const Catalog *catalog, const Scope *block, const StoredEvent *event) {
    bool on_gpu = catalog_lane_track(catalog, event->lane)->device != NO_ID;
    Place origin = on_gpu ? event->parent : (Place){event->lane, event->start};
    return origin.lane != NO_ID && origin.start >= block->start && origin.start < block->end &&
           catalog_lane_process(catalog, origin.lane)->id_space ==
               catalog_lane_process(catalog, block->lane)->id_space;
}
