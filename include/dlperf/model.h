/* The plain data that passes from import through analysis and the store to the TUI and the reports.
 * Times are nanoseconds from the profile's first event, and intervals are [start, end).
 * Ids index their table from 0, and NO_ID means none. Enum values are stored: append, never reorder. */
#pragma once

#include "base/pool.h"

#define UNKNOWN INT64_MIN
/* 104 days. Keeps every sum and shift of times far from overflow. */
#define LONGEST_PROFILE_NS ((int64_t)1 << 53)

typedef uint32_t StringId; /* 0 is the empty string */

/* Host kinds are in nesting order: of two events with equal times, the earlier kind is the outer. */
typedef enum {
    EVENT_RANGE, /* NVTX, record_function */
    EVENT_PYTHON,
    EVENT_MODULE,
    EVENT_OPERATOR,
    EVENT_RUNTIME,
    EVENT_DRIVER,
    EVENT_MARK,
    EVENT_OVERHEAD, /* the profiler's or the driver's own work */
    EVENT_KERNEL,
    EVENT_COPY,
    EVENT_MEMSET,
    EVENT_GPU_RANGE, /* drawn on a stream, but not work */
    EVENT_GPU_WAIT,
    EVENT_KIND_COUNT
} EventKind;

enum {
    /* Set by readers. */
    FLAG_CORRELATED = 1 << 0, /* has a correlation id */
    FLAG_UNCLOSED = 1 << 1,   /* its end was not recorded */
    FLAG_DETACHED = 1 << 2,   /* ended on another thread, so it encloses nothing */
    FLAG_CAPTURED = 1 << 3,   /* its work went into a CUDA graph, and did not run then */
    FLAG_SEQUENCED = 1 << 4,  /* see event_set_sequence */
    /* Set by analysis. */
    FLAG_INFERRED = 1 << 6, /* an iteration that loop inference added: not one of the trace's events */
    FLAG_BLOCK = 1 << 7,    /* of an inferred loop within one step */
    FLAG_PREDICT = 1 << 8,
    FLAG_ITERATION = 1 << 9,
    FLAG_LAYER = 1 << 10,         /* its exclusive time is its layer's CPU time */
    FLAG_LEAF_LAYER = 1 << 11,    /* a layer range with no other inside */
    FLAG_REPLAYED_CALL = 1 << 12, /* the first operation of a layer call that a CUDA graph replays */
    FLAG_CREDITED = 1 << 20,      /* backward work for a forward layer, and not one more call of it */
};

/* In order of precedence in the time account. */
typedef enum {
    GPU_COMPUTE,
    GPU_COMMUNICATION,
    GPU_COPY,
    GPU_MEMSET,
    GPU_OTHER_WORK, /* only in a runtime breakdown */
    GPU_IDLE,
    GPU_PART_COUNT,
    GPU_ACTIVITY_COUNT = GPU_OTHER_WORK
} GpuPart;

typedef enum {
    CPU_OWN_CODE,
    CPU_LAUNCH,
    CPU_COPY,
    CPU_ALLOCATION,
    CPU_WAIT,
    CPU_OTHER_CALL,
    CPU_RETURNED,
    CPU_PART_COUNT
} CpuPart;

typedef enum {
    CATEGORY_CONVOLUTION,
    CATEGORY_MATMUL,
    CATEGORY_ATTENTION,
    CATEGORY_NORMALIZATION,
    CATEGORY_ACTIVATION,
    CATEGORY_POOLING,
    CATEGORY_ELEMENTWISE,
    CATEGORY_REDUCTION,
    CATEGORY_LAYOUT,
    CATEGORY_COPY,
    CATEGORY_COMMUNICATION,
    CATEGORY_OTHER,
    CATEGORY_COUNT
} Category;

/* Best first. */
typedef enum {
    SOURCE_ANNOTATION,
    SOURCE_MODULE,
    SOURCE_ENGINE,
    SOURCE_OPERATOR,
    SOURCE_LIBRARY,
    SOURCE_KERNEL,
    SOURCE_COUNT
} LayerSource;

/* The part of a job that work belongs to. Inference is all forward. */
typedef enum { PHASE_OTHER, PHASE_FORWARD, PHASE_BACKWARD, PHASE_OPTIMIZER, PHASE_SETUP, PHASE_COUNT } Phase;

/* The rows of a thread or stream in the timeline, from top to bottom. */
typedef enum {
    ROW_PYTHON,
    ROW_FUNCTIONS,
    ROW_LAYERS,
    ROW_OPERATORS,
    ROW_LOOPS,
    ROW_MARKS,
    ROW_API,
    ROW_OVERHEAD,
    ROW_STREAM,
    ROW_GPU_RANGES,
    ROW_GPU_WAITS,
    ROW_KIND_COUNT
} RowKind;

extern const char *const event_kind_names[EVENT_KIND_COUNT];
extern const char *const gpu_part_names[GPU_PART_COUNT];
extern const char *const cpu_part_names[CPU_PART_COUNT];
extern const char *const phase_names[PHASE_COUNT];
extern const char *const category_names[CATEGORY_COUNT];
extern const char *const layer_source_names[SOURCE_COUNT];

static inline bool kind_is_gpu_operation(uint32_t kind) {
    return kind == EVENT_KERNEL || kind == EVENT_COPY || kind == EVENT_MEMSET;
}

static inline bool kind_is_api_call(uint32_t kind) {
    return kind == EVENT_RUNTIME || kind == EVENT_DRIVER;
}

static inline bool kind_is_host_range(uint32_t kind) {
    return kind <= EVENT_OPERATOR;
}

/* Whether the layers' totals are the input's own, with no events behind them. Without times, calls are 0. */
typedef enum { STATED_NONE, STATED_WITH_TIMES, STATED_WITHOUT_TIMES } StatedLayers;

typedef struct {
    StringId source;   /* the format: "recording", "kineto" */
    StringId command;  /* 0 if unknown */
    int64_t origin_ns; /* the source's own clock at time 0 */
    int64_t duration_ns, events;
    int64_t exit_status; /* or UNKNOWN */
    uint32_t complete, synthetic;
    uint32_t stated_layers;
} Run;

typedef struct {
    StringId kind; /* a stable name in kebab-case */
    StringId message;
    int64_t count;
    uint32_t derived; /* found by the analysis, which would find it again */
} Anomaly;

/* How a machine's clock compares with that of the lowest rank's machine, the reference. */
typedef enum { CLOCK_REFERENCE, CLOCK_MATCHED, CLOCK_UNCHECKED, CLOCK_CHECK_COUNT } ClockCheck;

extern const char *const clock_check_names[CLOCK_CHECK_COUNT];

typedef struct {
    int64_t pid, rank; /* or UNKNOWN */
    StringId name, host;
    uint32_t id_space; /* the process whose correlation ids and iterations it shares; usually itself */
    uint32_t input;    /* as in Device */
    uint32_t clock;
    int64_t clock_shift_ns, clock_error_ns; /* what was added to its times, and what disagreement is left */
} Process;

typedef struct {
    int64_t ordinal;
    StringId uuid, host, name;
    uint32_t input; /* which input file; identifies the machine when the host is unknown */
    int64_t multiprocessors, memory_bytes; /* 0 if unknown */
} Device;

/* A thread, or a stream if it has a device. */
typedef struct {
    uint32_t process, device;
    int64_t number; /* thread or stream id */
    uint32_t context;
    StringId name;
} Track;

/* In bytes in use, milliwatts, MHz and degrees Celsius. The next two have names, and a number is in
 * thousandths. The rest are a sampled thread's: percent of a CPU, and for its process, bytes and bytes a
 * second. */
typedef enum {
    COUNTER_MEMORY,
    COUNTER_POWER,
    COUNTER_CLOCK,
    COUNTER_TEMPERATURE,
    COUNTER_BYTES,
    COUNTER_NUMBER,
    COUNTER_CPU_USE,
    COUNTER_RESIDENT,
    COUNTER_READ_RATE,
    COUNTER_WRITE_RATE,
    COUNTER_KIND_COUNT
} CounterKind;

extern const char *const counter_titles[COUNTER_KIND_COUNT];

/* A quantity that changes in steps. One with a name need not have a device. */
typedef struct {
    uint32_t kind, device;
    int64_t peak, peak_time;
    StringId name;
    uint32_t input;  /* as in Device; inputs share only the counters of a device */
    uint32_t thread; /* from COUNTER_CPU_USE on, and the device is then NO_ID */
} Counter;

/* What only some events have. Zero means unknown. Interned by its bytes, so it has no padding. */
typedef struct {
    int64_t bytes, flops;
    uint32_t grid[3], block[3];
    uint32_t registers, shared_bytes;
    StringId shapes;              /* "[4,3,224,224] [768]" */
    StringId domain;              /* NVTX */
    uint32_t captured_in, unused; /* of a graph's operation: 1 + its id in Trace.captured_ranges */
} Detail;

/* All that events have in common apart from time and place. Interned by its bytes. */
typedef struct {
    StringId name;  /* as recorded */
    StringId title; /* short, for rows */
    uint32_t kind, flags, row, category;
    uint32_t part; /* GpuPart of a GPU operation, CpuPart of a CUDA call */
    uint32_t layer, detail;
    StringId recorded; /* the event's own name, which may state more than `name` keeps */
    uint32_t phase;
} Label;

/* Events of one row that do not overlap. */
typedef struct {
    uint32_t track, row, depth;
    int64_t events, busy_ns;
} Lane;

typedef struct {
    StringId name, type;
    uint32_t category, source, network;
    StringId shape;    /* of its first input; "various" if its calls differ */
    int64_t flops;     /* of one call; 0 if unknown */
    uint32_t outer;    /* 1 + the id of the named layer that it first ran in, or 0 */
    StringId provider; /* ONNX Runtime's execution provider */
    uint32_t has_parameters;
    int64_t parameters; /* of a module, with those of its submodules */
    StringId output_shape, precision;
    uint32_t on_dla;
} Layer;

/* The GPU operations that a host event launched. The times are 0 when there are none. */
typedef struct {
    int64_t operations, total_ns, start, end;
} GpuWork;

/* How a stretch of host work and the GPU operations it launched spent their time. */
typedef struct {
    int64_t cpu_ns, latency_ns, queued_ns, network_ns;
    int64_t kernels, operations;
    int64_t gpu_ns;                  /* the union of its operations */
    int64_t compute_ns, gpu_span_ns; /* each summed over devices */
    int64_t leaf_layer_ns;
    int64_t gpu[GPU_PART_COUNT], cpu[CPU_PART_COUNT]; /* each adds up to network_ns */
} Measure;

/* 0 to 1, or negative if the measure has neither GPU work nor layers. */
double measure_efficiency(const Measure *measure);

typedef enum { SCOPE_CALL, SCOPE_ITERATION, SCOPE_KIND_COUNT } ScopeKind;

/* One predict call or one loop iteration. */
typedef struct {
    uint32_t id;
    uint32_t owner;     /* its network or loop */
    uint32_t number;    /* from 1, in time order: within its network, or its loop and process */
    uint32_t iteration; /* the innermost one around it */
    uint32_t last;      /* an iteration and those nested in it have the ids from `id` to `last` */
    uint32_t lane, unclosed, warmup;
    int64_t start, end, gpu_start, gpu_end;
    StringId entry_name; /* of a call; 0 for the whole run */
    int64_t entry_start, entry_ns;
    Measure measure;
} Scope;

typedef ARRAY(Scope) ScopeArray;

/* When the scope and all that it launched are over. */
static inline int64_t scope_finish(const Scope *scope) {
    return MAX(scope->end, scope->gpu_end);
}

typedef struct {
    StringId name, entry_name;
    int64_t calls, entry_ns;
    int64_t median_ns, latency_ns, queued_ns, cpu_ns, gpu_span_ns; /* medians */
    Measure total;
} Network;

/* Blocks repeat within one step, as a network's layers do, and are never the main loop.
 * Events belong to the step and not to the block. */
typedef enum { LOOP_ANNOTATED, LOOP_OF_STEPS, LOOP_OF_BLOCKS } LoopInference;

typedef struct {
    StringId name;
    uint32_t depth, inferred; /* a LoopInference */
    int64_t iterations, warmup, total_ns;
    int64_t last_number;              /* the iterations of one process, where several run the loop */
    int64_t median_ns, gpu_median_ns; /* without warm-up; UNKNOWN with no iterations */
} Loop;

/* Where the analysis says to look first. */
typedef struct {
    int64_t window_start, window_end; /* the working window */
    uint32_t main_network, main_loop, main_thread;
    uint32_t opening_call, opening_iteration;
    Measure whole; /* the whole profile, with the main thread as its CPU side */
} Outline;

/* Every nanosecond of a window in one part. GPU_OTHER_WORK stays 0. */
typedef struct {
    int64_t ns[GPU_PART_COUNT];
} Account;

int64_t account_total(const Account *account);
double account_utilization(const Account *account);

typedef struct {
    uint32_t device;
    int64_t kernels, copies;
    Account span, window;
} DeviceTotal;

typedef enum { NAMES_KERNELS, NAMES_API_CALLS, NAMES_RANGES, NAME_GROUP_COUNT } NameGroup;

typedef struct {
    uint32_t group;
    StringId name;
    int64_t calls, total_ns, min_ns, median_ns, max_ns;
} NameTotal;

/* Finds an event again. */
typedef struct {
    uint32_t lane; /* NO_ID for none */
    int64_t start;
} Place;

typedef struct {
    uint32_t layer;
    int64_t calls, operations, gpu_ns, cpu_ns;
    Place longest;                                                /* its longest range */
    int64_t phase_gpu_ns[PHASE_COUNT], phase_cpu_ns[PHASE_COUNT]; /* parts of gpu_ns and cpu_ns */
} LayerTotal;

/* UNKNOWN without FLOPs or GPU time. */
int64_t layer_flops_per_second(const Layer *layer, int64_t calls, int64_t gpu_ns, int64_t backward_gpu_ns);

/* The GPU operations of one name in one layer and phase. */
typedef struct {
    uint32_t layer, label; /* the label is the longest one's */
    int64_t calls, total_ns, max_ns;
    Place longest;
} OperationTotal;

typedef struct {
    ARRAY(DeviceTotal) devices;
    ARRAY(NameTotal) names;
    ARRAY(LayerTotal) layers;
    ARRAY(OperationTotal) operations;
} Totals;

void totals_free(Totals *totals);

enum { FULL_SHARE = 255 };

/* A slice of time in one lane, as drawn. */
typedef struct {
    uint32_t label;  /* of the event that covers most of the slice; NO_ID if it is empty */
    uint8_t busy;    /* the share that events cover: 1 to FULL_SHARE if there is any event */
    uint8_t largest; /* the share that the labelled event covers */
    bool begins;     /* the labelled event does not carry on from the slice before */
    bool several;
} Bucket;
