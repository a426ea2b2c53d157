/* The front door: opens any input as a profile, and answers the questions that need both the store and
 * the analysis. The TUI and the reports read only this, so their figures cannot disagree. */
#pragma once

#include "base/buffer.h"
#include "dlperf/query.h"

/* Opens a .dlperf file, or any trace through the cache. `rules_path` may be NULL. NULL on failure,
 * which includes being cancelled (base/progress.h). */
Profile *profile_open(const char *path, const char *rules_path, Error *error);
/* From now on its scans report their progress, and are interrupted if that is cancelled. */
void profile_report_progress(Profile *profile);

/* Which part of a profile to add up. Every condition that is set must hold. */
typedef struct {
    uint32_t network, call;
    uint32_t iteration;        /* by id */
    uint32_t iteration_number; /* of the main loop, in every process; 0 for any */
    uint32_t device;           /* restricts GPU work only */
    int64_t rank;
    int64_t start, end; /* events are clipped to this range */
    bool layers_only;   /* leaves out the other lists, which is quicker */
} Focus;

#define WHOLE_PROFILE ((Focus){NO_ID, NO_ID, NO_ID, 0, NO_ID, UNKNOWN, 0, LONGEST_PROFILE_NS, false})

typedef struct {
    Totals totals;
    ARRAY(Network) networks;          /* by id; those outside the focus have no calls */
    ARRAY(Loop) loops;                /* those in the focus */
    int64_t window_start, window_end; /* of each DeviceTotal.window */
    Measure measure;                  /* of a time range only, with the main thread as its CPU side */
} Summary;

/* Reads stored totals for the whole profile, and for the layers of one network. Otherwise it scans the
 * focus's window. */
Summary profile_summarize(Profile *profile, const Focus *focus);
void summary_free(Summary *summary);

typedef struct {
    StringId type;
    Category category; /* of its largest layer */
    int64_t gpu_ns, cpu_ns;
} TypeTotal;

typedef ARRAY(TypeTotal) TypeTotalArray;

/* Largest first. */
TypeTotalArray profile_type_totals(Profile *profile, const Totals *totals);

/* The layers' time by phase, which adds up to all of it. */
typedef struct {
    int64_t gpu_ns[PHASE_COUNT], cpu_ns[PHASE_COUNT];
} PhaseTotals;

PhaseTotals totals_by_phase(const Totals *totals);
/* Whether there is more to tell than forward work and the rest. */
bool phases_are_mixed(const PhaseTotals *phases);

typedef struct {
    int64_t rank;
    uint32_t process; /* its first, for the host and the clock */
    int64_t devices, kernels;
    Account account;                  /* of its own operations over the working window, summed over devices */
    int64_t iterations, iteration_ns; /* of the main loop; the median is UNKNOWN without any */
    int64_t network_ns;               /* the main network's median, or UNKNOWN */
    Place place;                      /* its last iteration or call, if the focus is the whole profile */
} RankTotal;

typedef ARRAY(RankTotal) RankTotals;

/* In ascending order, with no figures. */
RankTotals catalog_ranks(const Catalog *catalog);
/* Scans events only for a narrowed focus, or where ranks share a GPU. */
RankTotals profile_rank_totals(Profile *profile, const Focus *focus);

/* Wording that the TUI and the reports share. */

/* "GPU 0", with its rank or our own id where that alone would not tell devices apart. */
void describe_device(Buffer *out, Profile *profile, uint32_t device);
/* The ranks that used the device, in ascending order. */
TimeArray device_ranks(const Catalog *catalog, uint32_t device);
/* Over the whole run, or UNKNOWN. */
int64_t device_peak(const Catalog *catalog, uint32_t device, CounterKind kind);
/* The sum behind the efficiency: "1.22 ms compute / 7.56 ms GPU span". */
void describe_efficiency(Buffer *out, const Measure *measure);
/* What took most of the time that was not compute, as "idle 84%: the GPU is waiting for launches".
 * `measure` is of the focus's call, iteration, network or range. Appends nothing, and returns false, if
 * little did. */
bool describe_bottleneck(Buffer *out, Profile *profile, const Focus *focus, const Measure *measure);

/* "reference", "unchecked" or "-2.10 ms within 3 µs". */
void describe_clock(Buffer *out, const Process *process);
/* How well all the profile's clocks agree, as words to follow "clocks: ". */
void describe_clocks(Buffer *out, const Catalog *catalog);
/* Which rank the others seem to wait for. Appends nothing, and returns false, if none stands out. */
bool describe_straggler(Buffer *out, const RankTotals *ranks);

/* Selects events by part of their name, in either case, and by least duration. Zeroed, it takes all. */
typedef struct {
    char text[128];
    int64_t least_ns;
    ARRAY(uint8_t) verdicts; /* a cache, by label */
    uint32_t rows;           /* a cache: a bit for each kind of row that has the text, once `knows_rows` */
    bool knows_rows;
} Filter;

/* Reads "conv", ">10us" or "conv >10us". False if the duration is malformed; the filter is then as it was. */
bool filter_parse(Filter *filter, const char *query);
bool filter_accepts(Filter *filter, Profile *profile, const StoredEvent *event);
/* False only if it accepts none of the lane's events, which then need not be read. */
bool filter_may_accept(Filter *filter, Profile *profile, uint32_t lane);
void filter_free(Filter *filter);

static inline bool filter_is_set(const Filter *filter) {
    return filter->text[0] || filter->least_ns;
}

typedef struct {
    Filter *filters[2]; /* either may be NULL */
    uint32_t first_lane, lane_count;
} SearchTerms;

/* The nearest accepted event after or before `from`, in order of start, lane and tie. */
bool profile_search(Profile *profile, const SearchTerms *terms, const StoredEvent *from, Direction direction,
                    StoredEvent *found);

/* Draws lanes into cells, from the pyramid or the rows, and remembers recent tiles. */
typedef struct Renderer Renderer;

Renderer *renderer_new(Profile *profile);
void renderer_free(Renderer *renderer);
/* Call again when the filter changes. Filtered lanes are drawn from their rows, at a cost that follows
 * the events in view. */
void renderer_set_filter(Renderer *renderer, Filter *filter);
/* The least cell width of `ns` or more that can be drawn: 4 to 7 pyramid buckets, or under 4 ns. */
int64_t drawable_cell_ns(int64_t ns);
/* Cell i covers the time from (first + i) * cell_ns, so panning never changes a cell. */
void renderer_draw(Renderer *renderer, uint32_t lane, int64_t cell_ns, int64_t first, int count,
                   Bucket *cells);
/* A counter's highest value in each cell of the same grid, or -1 where it has none. */
void profile_counter_peaks(Profile *profile, uint32_t counter, int64_t cell_ns, int64_t first, int count,
                           int64_t *peaks);
