/* Adds up the chosen scopes' events. For a long run it takes the stored totals less what lies at its ends. */
#include "analysis/tally.h"
#include "profile/compare_parts.h"
#include "profile/scan.h"

enum { MANY_SCOPES = 10000, END_FRACTION = 50 };

typedef struct {
    Profile *profile;
    ScopeKind kind;
    uint8_t *chosen; /* by scope id */
    size_t id_count;
    bool wants_chosen; /* or else all other events */
    int64_t earliest_start, starts_before;
    Tally *tally;
} Gathering;

static bool gather(void *context, const StoredEvent *event) {
    Gathering *gathering = context;
    uint32_t scope = gathering->kind == SCOPE_CALL ? event->call : event->iteration;
    bool is_chosen = scope < gathering->id_count && gathering->chosen[scope];
    if (is_chosen != gathering->wants_chosen || event->start < gathering->earliest_start ||
        event->start >= gathering->starts_before)
        return true;
    const Catalog *catalog = profile_catalog(gathering->profile);
    const Label *label = profile_label(gathering->profile, event->label);
    const Lane *lane = &catalog->lanes.items[event->lane];
    if (label->row == lane->row && label->layer != NO_ID &&
        (kind_is_gpu_operation(label->kind) || label->flags & FLAG_LAYER))
        tally_add(gathering->tally, &(TallyEvent){
                                        .start = event->start,
                                        .end = event->end,
                                        .track = lane->track,
                                        .lane = event->lane,
                                        .device = catalog->tracks.items[lane->track].device,
                                        .label_id = event->label,
                                        .label = label,
                                        .source = profile_layer(gathering->profile, label->layer)->source,
                                    });
    return true;
}

static bool has_layer_time(void *context, uint32_t lane) {
    const Gathering *gathering = context;
    return row_has_layer_time(profile_catalog(gathering->profile)->lanes.items[lane].row);
}

/* Those that start in the window, so that no event is in two windows. */
static void scan(Gathering *gathering, int64_t start, int64_t end) {
    gathering->earliest_start = start;
    gathering->starts_before = end;
    scan_lanes(gathering->profile, has_layer_time, start, end, gather, gathering);
}

Totals stored_totals(Profile *profile, const Focus *focus) {
    Summary summary = profile_summarize(profile, focus);
    Totals totals = summary.totals;
    summary.totals = (Totals){0};
    summary_free(&summary);
    return totals;
}

static void subtract_layers(Totals *totals, const Totals *part) {
    Pool keys = {0};
    array_each (total, &part->layers)
        pool_intern(&keys, &total->layer, sizeof total->layer);
    array_each (total, &totals->layers) {
        uint32_t index = pool_find(&keys, &total->layer, sizeof total->layer);
        if (index == NO_ID)
            continue;
        const LayerTotal *less = &part->layers.items[index];
        total->calls = MAX(total->calls - less->calls, 0);
        total->operations -= less->operations;
        total->gpu_ns -= less->gpu_ns;
    }
    pool_free(&keys);
}

static uint64_t operation_key(Profile *profile, const OperationTotal *total) {
    return (uint64_t)total->layer << 32 | profile_label(profile, total->label)->name;
}

static void subtract_operations(Profile *profile, Totals *totals, const Totals *part) {
    Pool keys = {0};
    array_each (total, &part->operations)
        pool_intern(&keys, &(uint64_t){operation_key(profile, total)}, sizeof(uint64_t));
    array_each (total, &totals->operations) {
        uint32_t index = pool_find(&keys, &(uint64_t){operation_key(profile, total)}, sizeof(uint64_t));
        if (index != NO_ID) {
            total->calls -= part->operations.items[index].calls;
            total->total_ns -= part->operations.items[index].total_ns;
        }
    }
    pool_free(&keys);
}

/* False if the result has more than the scopes can hold, as when other work lies between them. */
static bool whole_less_ends(Gathering *gathering, const ScopeTimes *scopes, Totals *totals) {
    int64_t first = INT64_MAX, last = 0;
    __int128 operations = 0;
    array_each (scope, scopes) {
        first = MIN(first, scope->start);
        last = MAX(last, scope->start);
        operations += scope->operations;
    }
    gathering->wants_chosen = false;
    gathering->tally = tally_new(0, LONGEST_PROFILE_NS);
    scan(gathering, 0, first + (last - first) / END_FRACTION);
    scan(gathering, last - (last - first) / END_FRACTION, LONGEST_PROFILE_NS);
    Totals ends = tally_finish(gathering->tally, 0, 0);

    Focus focus = WHOLE_PROFILE;
    focus.layers_only = true;
    focus.network = gathering->kind == SCOPE_CALL ? scopes->items->owner : NO_ID;
    *totals = stored_totals(gathering->profile, &focus);
    subtract_layers(totals, &ends);
    subtract_operations(gathering->profile, totals, &ends);
    totals_free(&ends);
    array_each (total, &totals->layers)
        operations -= total->operations;
    if (!operations)
        return true;
    totals_free(totals);
    return false;
}

Totals totals_of_scopes(Profile *profile, ScopeKind kind, const ScopeTimes *scopes, size_t id_count,
                        bool by_gpu_time) {
    Gathering gathering = {profile, kind, memory_new(id_count, 1), .id_count = id_count};
    array_each (scope, scopes) {
        size_t last = kind == SCOPE_CALL ? scope->id : scope->last;
        for (size_t id = scope->id; id <= last && id < id_count; id++)
            gathering.chosen[id] = true;
    }
    Totals totals;
    /* The count of operations proves the short cut right for GPU time; nothing does for CPU time. */
    if (!by_gpu_time || scopes->count < MANY_SCOPES || !whole_less_ends(&gathering, scopes, &totals)) {
        gathering.wants_chosen = true;
        gathering.tally = tally_new(0, LONGEST_PROFILE_NS);
        scan(&gathering, 0, LONGEST_PROFILE_NS);
        totals = tally_finish(gathering.tally, 0, 0);
    }
    free(gathering.chosen);
    return totals;
}
