/* The spool: what a recording leaves on disk, in the byte order of the machine that made it.
 *
 * A spool folder holds one SPOOL_RUN_FILE, written by the launcher, and one *SPOOL_PROCESS_SUFFIX file per
 * process image. A process file is a SpoolProcess followed by chunks, each at a multiple of
 * SPOOL_ALIGNMENT, with zeros wherever a chunk was reserved but never begun. A chunk is a SpoolChunk
 * followed by records. It holds the texts that its records name, so damage stays within one chunk.
 *
 * Times are CLOCK_MONOTONIC nanoseconds, except those of CUPTI's records, which SpoolClockPair converts.
 * Readers skip unknown kinds and the tail of a longer record, so what they can do without needs no new
 * version. */
#pragma once

#include <stdint.h>

#define SPOOL_FOLDER_VARIABLE "DLPERF_SPOOL"
#define SPOOL_RUN_FILE "run.info"
#define SPOOL_SENSOR_FILE "sensors.info"
#define SPOOL_PROCESS_SUFFIX ".spool"
#define SPOOL_RUN_MAGIC "dlperfR"
#define SPOOL_PROCESS_MAGIC "dlperfP"
#define SPOOL_CHUNK_MAGIC "dlperfC"
/* Innermost launcher first: srun may start one torchrun, which starts many ranks. */
#define SPOOL_RANK_VARIABLES "RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"
#define SPOOL_NEVER INT64_MAX
#define SPOOL_NO_READING UINT32_MAX
#define SPOOL_NO_STREAM UINT32_MAX

enum {
    SPOOL_VERSION = 4,
    SPOOL_ALIGNMENT = 4096,
    SPOOL_LARGEST_CHUNK = 1 << 20,
    SPOOL_LONGEST_TEXT = (1 << 16) - 1, /* longer names are cut */
    SPOOL_NO_RANK = -1,
    SPOOL_AT_SIZE_LIMIT = -1 /* in place of an errno */
};

/* Begins the run file and each process file. */
typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t pid;              /* in the run file: the workload's, once it has ended */
    int64_t start_ns, wall_ns; /* one moment, on the monotonic clock and on CLOCK_REALTIME */
    int64_t end_ns;            /* 0 until the process calls exit, or the launcher sees the workload end */
    char host[72];
} SpoolHeader;

/* What the user asked to be recorded. Zero sets no limit. */
typedef struct {
    int64_t max_bytes;
    int64_t delay_ns, duration_ns, iterations;
    uint32_t profiler_api; /* waits for cudaProfilerStart, and stops at cudaProfilerStop */
    uint32_t sampled;      /* the launcher samples the workload, and counts what it reads and writes */
} SpoolPlan;

static inline int spool_plan_has_window(const SpoolPlan *plan) {
    return plan->delay_ns || plan->duration_ns || plan->iterations || plan->profiler_api;
}

/* Followed by the command, quoted for a shell, up to the end of the file. */
typedef struct {
    SpoolHeader header;
    int32_t exit_status, signal; /* valid with end_ns; the signal that killed the workload, or 0 */
    uint32_t has_driver, unused;
    SpoolPlan plan;
    uint64_t claimed_bytes; /* every process maps this file, and adds what it asks for */
} SpoolRun;

typedef enum {
    SPOOL_CUPTI_UNUSED, /* the process never initialised CUDA */
    SPOOL_CUPTI_STARTING,
    SPOOL_CUPTI_TRACING,
    SPOOL_CUPTI_NOT_FOUND,
    SPOOL_CUPTI_UNUSABLE, /* found or named, but it did not load */
    SPOOL_CUPTI_REFUSED
} SpoolCuptiState;

typedef struct {
    uint32_t state, version;
    uint32_t refusal;            /* a CUptiResult; while tracing, that of the first refused feature */
    uint32_t flush_failures;     /* flushes that failed, hung or could not be scheduled */
    uint64_t dropped_records;    /* by CUPTI */
    uint64_t unreadable;         /* records, or remainders of buffers, that made no sense */
    char path[1024];             /* of the library */
    char detail[512];            /* the loader's error, or the list of refused features */
    uint32_t taken_over;         /* the workload had the last records delivered to itself */
    uint32_t out_of_room;        /* records arrived after collection had stopped */
    uint64_t early_memory_bytes; /* of the allocation records from before the capture window */
} SpoolCupti;

/* Beyond an eighth of the spool those records are dropped, and the memory in use is then unknown. */
static inline int spool_early_memory_fits(const SpoolPlan *plan, uint64_t bytes) {
    return !plan->max_bytes || bytes <= (uint64_t)plan->max_bytes / 8;
}

/* Stays mapped, so that a failure can be noted when no chunk can be had. */
typedef struct {
    SpoolHeader header;
    int32_t rank;
    int32_t stop_errno; /* why collection stopped early, or 0 */
    uint64_t lost_events;
    int64_t window_start, window_end; /* the capture window; each is SPOOL_NEVER until it is known */
    char name[256];
    SpoolCupti cupti;
} SpoolProcess;

/* A writer serves one thread at a time, and its chunks are in the file in the order it filled them. */
typedef struct {
    char magic[8];
    uint32_t size;      /* reserved, this header included */
    uint32_t committed; /* the bytes, this header included, that hold whole records */
    uint32_t writer;
    uint32_t thread; /* until a SPOOL_THREAD_BEGIN */
} SpoolChunk;

/* Values are stored: append, never reorder. */
typedef enum {
    SPOOL_TEXT = 1,       /* SpoolRecord, then NUL-terminated bytes; `name` is their length */
    SPOOL_THREAD_BEGIN,   /* SpoolThread: the writer has passed to this thread */
    SPOOL_THREAD_END,     /* SpoolMoment */
    SPOOL_THREAD_NAME,    /* SpoolThread */
    SPOOL_PUSH,           /* SpoolAnnotation */
    SPOOL_POP,            /* SpoolMoment, named after its domain */
    SPOOL_STRAY_POP,      /* SpoolMoment: a pop with nothing pushed */
    SPOOL_RANGE_START,    /* SpoolAnnotation */
    SPOOL_RANGE_END,      /* SpoolAnnotation, with no name or domain */
    SPOOL_MARK,           /* SpoolAnnotation */
    SPOOL_CLOCK_PAIR,     /* SpoolClockPair */
    SPOOL_DEVICE,         /* SpoolDevice */
    SPOOL_RUNTIME_CALL,   /* SpoolCall */
    SPOOL_DRIVER_CALL,    /* SpoolCall */
    SPOOL_OVERHEAD,       /* SpoolCall, with no correlation; its thread is 0 if unknown */
    SPOOL_KERNEL,         /* SpoolKernel */
    SPOOL_COPY,           /* SpoolTransfer */
    SPOOL_MEMSET,         /* SpoolTransfer, with only a destination */
    SPOOL_EARLIER_PUSH,   /* SpoolAnnotation: a range that was open when the capture window began */
    SPOOL_GRAPH_NODE,     /* SpoolGraphNode: created, or cloned */
    SPOOL_CAPTURED_RANGE, /* SpoolGraphNode: a range around that creation; they follow it, outermost first */
    SPOOL_ALLOCATION,     /* SpoolMemory */
    SPOOL_RELEASE,        /* SpoolMemory */
    SPOOL_WAIT,           /* SpoolOperation, with no device, and perhaps SPOOL_NO_STREAM */
    SPOOL_NOTE,           /* SpoolMoment: an anomaly, named by its kind, a space and its message */
    SPOOL_NODE_FILE,      /* SpoolMoment: time 0 of the ONNX Runtime profile of this name in the folder */
    SPOOL_PAUSE,          /* SpoolMoment: the workload paused collection */
    SPOOL_RESUME,         /* SpoolMoment */
    SPOOL_SHORT_PUSH,     /* SpoolShortPush */
    SPOOL_SHORT_POP,      /* SpoolRecord, whose `name` is an offset as in SpoolShortPush */
    SPOOL_KIND_COUNT
} SpoolKind;

/* The offset in its chunk of an earlier SPOOL_TEXT record, or 0 for the empty text. */
typedef uint32_t SpoolText;

typedef struct {
    uint16_t kind;
    uint16_t words; /* the record's size in units of 8 bytes */
    SpoolText name;
} SpoolRecord;

typedef struct {
    SpoolRecord record;
    uint32_t thread, unused;
} SpoolThread;

typedef struct {
    SpoolRecord record;
    int64_t time;
} SpoolMoment;

typedef struct {
    SpoolRecord record;
    int64_t time;
    SpoolText domain;
    uint32_t range; /* joins a start to its end within the process; numbers a push within its thread */
} SpoolAnnotation;

/* A push in the default domain. Growing the file is a large part of a range's cost, so bytes count. */
typedef struct {
    SpoolRecord record;
    uint32_t offset_ns; /* from the chunk's latest SPOOL_PUSH, which must exist */
    uint32_t range;
} SpoolShortPush;

typedef struct {
    SpoolRecord record;
    int64_t time, cupti_time;
    int64_t uncertainty; /* the most that `time` can be off by */
} SpoolClockPair;

typedef struct {
    SpoolRecord record;
    uint8_t uuid[16];
    uint64_t memory_bytes;
    uint32_t ordinal, multiprocessors;
    uint32_t visible, unused; /* to CUDA in this process */
} SpoolDevice;

typedef struct {
    SpoolRecord record;
    int64_t start, end;
    uint32_t thread, correlation;
} SpoolCall;

typedef struct {
    SpoolRecord record;
    int64_t start, end;
    uint32_t device, context, stream, correlation;
    uint64_t graph_node; /* 0 outside CUDA graphs */
} SpoolOperation;

typedef struct {
    SpoolOperation operation; /* the name is mangled */
    uint32_t grid[3], block[3];
    uint32_t registers, shared_bytes;
} SpoolKernel;

typedef struct {
    SpoolOperation operation;
    uint64_t bytes;
    uint32_t runtime_correlation;                   /* 0 if unknown */
    uint8_t direction, source, destination, unused; /* CUPTI's copy kind and memory kinds */
} SpoolTransfer;

typedef struct {
    SpoolRecord record;
    int64_t time;
    uint64_t node, original; /* the second is 0 unless the node is a clone */
    SpoolText domain;
    uint32_t thread, range, unused;
} SpoolGraphNode;

typedef struct {
    SpoolRecord record;
    int64_t time;
    uint64_t address, bytes;
    uint32_t device, unused;
} SpoolMemory;

/* Begins SPOOL_SENSOR_FILE, which is empty until NVML has answered. Readings follow in time order. */
typedef struct {
    char failure[256]; /* why there are no readings, or no more; empty if all is well */
} SpoolSensors;

/* Each figure may be SPOOL_NO_READING. */
typedef struct {
    int64_t time;
    char uuid[48];
    uint32_t milliwatts, megahertz, celsius;
    uint32_t throttle_reasons; /* NVML's bits */
} SpoolReading;

_Static_assert(sizeof(SpoolProcess) <= SPOOL_ALIGNMENT, "the header ends before the first chunk");
_Static_assert(sizeof(SpoolRun) == 176 && sizeof(SpoolProcess) == 1984 && sizeof(SpoolChunk) == 24 &&
                   sizeof(SpoolKernel) == 80 && sizeof(SpoolTransfer) == 64,
               "a change of layout needs a new SPOOL_VERSION");
