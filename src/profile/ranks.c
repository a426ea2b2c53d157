/* The ranks of a job side by side. */
#include "analysis/statistics.h"
#include "dlperf/profile.h"
#include "store/store.h"

static int by_rank(const void *left, const void *right) {
    return COMPARE(((const RankTotal *)left)->rank, ((const RankTotal *)right)->rank);
}

static RankTotal *find_rank(const RankTotals *ranks, int64_t rank) {
    const RankTotal wanted = {.rank = rank};
    size_t at = array_count_before(ranks, &wanted, by_rank);
    return at < ranks->count && ranks->items[at].rank == rank ? &ranks->items[at] : NULL;
}

RankTotals catalog_ranks(const Catalog *catalog) {
    RankTotals ranks = {0};
    Pool seen = {0};
    array_each (process, &catalog->processes) {
        if (process->rank != UNKNOWN &&
            pool_intern(&seen, &process->rank, sizeof process->rank) == ranks.count)
            array_push(&ranks, (RankTotal){.rank = process->rank,
                                           .process = (uint32_t)(process - catalog->processes.items),
                                           .iteration_ns = UNKNOWN,
                                           .network_ns = UNKNOWN,
                                           .place = {NO_ID, 0}});
    }
    pool_free(&seen);
    array_sort(&ranks, by_rank);
    return ranks;
}

static void add_device(RankTotal *rank, const DeviceTotal *device) {
    rank->devices++;
    rank->kernels += device->kernels;
    for (int part = 0; part < GPU_PART_COUNT; part++)
        rank->account.ns[part] += device->window.ns[part];
}

/* A rank's account is that of its own operations. False if only a scan can tell those from another rank's. */
static bool take_stored_accounts(const Catalog *catalog, const Totals *whole, RankTotals *ranks) {
    int64_t *users = memory_new(catalog->devices.count, sizeof *users);
    bool *used = memory_new(catalog->devices.count, sizeof *used), exclusive = true;
    array_each (track, &catalog->tracks) {
        int64_t rank = catalog->processes.items[track->process].rank;
        if (track->device == NO_ID)
            continue;
        exclusive &= !used[track->device] || users[track->device] == rank;
        used[track->device] = true;
        users[track->device] = rank;
    }
    array_each (device, &whole->devices) {
        RankTotal *rank = exclusive ? find_rank(ranks, users[device->device]) : NULL;
        if (rank)
            add_device(rank, device);
    }
    free(users);
    free(used);
    return exclusive;
}

/* One pass over the scopes serves all the ranks. */
static void take_scopes(Profile *profile, ScopeKind kind, RankTotals *ranks) {
    const Catalog *catalog = profile_catalog(profile);
    uint32_t owner = kind == SCOPE_CALL ? catalog->outline.main_network : catalog->outline.main_loop;
    ScopeArray scopes = profile_scopes(profile, kind, 0, owner == NO_ID ? -1 : catalog->run.duration_ns);
    ScopeList *lists = memory_new(ranks->count, sizeof *lists);
    array_each (scope, &scopes) {
        const RankTotal *rank = find_rank(ranks, catalog_lane_process(catalog, scope->lane)->rank);
        if (rank && scope->owner == owner)
            array_push(&lists[rank - ranks->items], scope);
    }
    array_each (rank, ranks) {
        ScopeList *list = &lists[rank - ranks->items];
        if (list->count && kind == SCOPE_CALL) {
            Network network = {0};
            network_sum_up(&network, list);
            rank->network_ns = network.median_ns;
        } else if (list->count) {
            Loop loop = {0};
            loop_sum_up(&loop, list);
            rank->iterations = loop.iterations;
            rank->iteration_ns = loop.median_ns;
        }
        if (list->count)
            rank->place = (Place){(*array_last(list))->lane, (*array_last(list))->start};
        array_free(list);
    }
    free(lists);
    array_free(&scopes);
}

static void scan_rank(Profile *profile, Focus focus, RankTotal *rank) {
    const Catalog *catalog = profile_catalog(profile);
    focus.rank = rank->rank;
    focus.layers_only = false;
    Summary summary = profile_summarize(profile, &focus);
    array_each (device, &summary.totals.devices)
        add_device(rank, device);
    uint32_t network = catalog->outline.main_network, main_loop = catalog->outline.main_loop;
    if (network < summary.networks.count && summary.networks.items[network].calls)
        rank->network_ns = summary.networks.items[network].median_ns;
    array_each (loop, &summary.loops) {
        if (main_loop != NO_ID && loop->name == catalog->loops.items[main_loop].name &&
            loop->depth == catalog->loops.items[main_loop].depth) {
            rank->iterations = loop->iterations;
            rank->iteration_ns = loop->median_ns;
        }
    }
    summary_free(&summary);
}

static bool covers_all_time(const Focus *focus) {
    return focus->network == NO_ID && focus->call == NO_ID && focus->iteration == NO_ID &&
           !focus->iteration_number && focus->device == NO_ID && !focus->start &&
           focus->end == LONGEST_PROFILE_NS;
}

RankTotals profile_rank_totals(Profile *profile, const Focus *focus) {
    const Catalog *catalog = profile_catalog(profile);
    RankTotals ranks = catalog_ranks(catalog);
    bool needs_scan = !covers_all_time(focus);
    if (ranks.count && !needs_scan) {
        Totals whole = store_device_totals(profile);
        needs_scan = !take_stored_accounts(catalog, &whole, &ranks);
        take_scopes(profile, SCOPE_CALL, &ranks);
        take_scopes(profile, SCOPE_ITERATION, &ranks);
        totals_free(&whole);
    }
    size_t kept = 0;
    array_each (rank, &ranks) {
        if (focus->rank != UNKNOWN && rank->rank != focus->rank)
            continue;
        if (needs_scan)
            scan_rank(profile, *focus, rank);
        ranks.items[kept++] = *rank;
    }
    ranks.count = kept;
    return ranks;
}
