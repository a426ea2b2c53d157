/* The reader of Chrome's trace event format, which the PyTorch profiler (Kineto), TensorFlow, JAX and our own
 * export all write. Events and top-level keys come in any order, so whatever relates one to another is kept
 * here and settled after the last. */
#pragma once

#include "import/json.h"
#include "trace/trace.h"

enum { CHROME_MOST_DEVICES = 4096, CHROME_MOST_COUNTERS = 4096, CHROME_LONGEST_NAME = 4 << 20 };

/* An event's members. Any may be NULL. */
typedef struct {
    const JsonValue *object, *phase, *category, *name, *pid, *tid, *ts, *dur, *id, *args;
} Fields;

/* Only these arguments are kept: others can hold paths and secrets. */
typedef struct {
    const JsonValue *correlation, *device, *stream, *sequence, *forward_thread;
    const JsonValue *bytes, *grid, *block, *registers, *shared, *dimensions, *concrete_inputs, *flops;
    const JsonValue *xla_details;
    const JsonValue *shapes, *domain, *captured_in, *flags, *is_module; /* only in our own exports */
} Arguments;

/* One pid and tid. */
typedef struct {
    int64_t pid, tid;
    StringId pid_name, tid_name; /* where the id is a name */
    uint32_t thread, stream;     /* the tracks that its events went to, or NO_ID */
    int64_t ordinal;             /* of that stream's device */
} ChromeRow;

typedef struct {
    uint32_t row;
    bool of_process;
    StringId name;
} ChromeName;

/* The start or end of a range, before the two are paired. */
typedef struct {
    Event event;
    uint32_t group;
    bool begins;
    int64_t precedence; /* among those of one time, the lowest first */
} Bracket;

typedef struct {
    int64_t id, time;
    uint32_t row;
    bool begins;
} FlowEnd;

typedef struct {
    int64_t time, bytes;
    uint32_t counter;
} AllocatorChange;

typedef struct {
    Trace *trace;
    JsonStream json;
    JsonBatch batches[2];
    size_t first_event, first_sample, first_device, first_track; /* earlier inputs' come before these */
    /* Holds what names no process: streams, overhead, and some Python threads. */
    uint32_t unowned;
    Pool pids, row_keys, async_keys, counter_keys; /* pid n is process unowned + 1 + n */
    ARRAY(ChromeRow) rows;
    uint32_t last_row;
    ARRAY(ChromeName) names;
    ARRAY(Bracket) brackets;
    ARRAY(FlowEnd) flow_ends;
    ARRAY(AllocatorChange) memory_changes;
    IdArray counters;          /* by counter_keys, or in an export by its own ids */
    ARRAY(bool) checked_names; /* by StringId: known to be sound */
    IdArray captured_ranges;   /* by an export's own ids */
    uint32_t first_input;
    ARRAY(Device) described_devices;
    int64_t base_ns, rank;
    StringId host;
    bool is_export, is_pytorch, is_tensorflow;
    uint64_t offset;        /* of the entry being read */
    uint64_t damage_offset; /* of the first entry that was left out as damaged, or 0 */
    int64_t entries;        /* well-formed entries of any phase */
    bool repaired;          /* the entry being read */
    Error refusal;          /* set once a limit is passed */
    Buffer scratch;
} Chrome;

/* chrome.c */
void chrome_count_repair(Chrome *chrome);
bool chrome_is_refused(Chrome *chrome);

/* chrome_batches.c: reads on up to the first entry that is the last, or needs more care. */
void chrome_read_sound_events(Chrome *chrome);

/* chrome_rows.c */
StringId chrome_string(Chrome *chrome, const JsonValue *value);
uint32_t chrome_row(Chrome *chrome, const JsonValue *pid, const JsonValue *tid);
/* Takes a row's id. */
uint32_t chrome_track(Chrome *chrome, uint32_t id, EventKind kind, const Arguments *args);
uint32_t chrome_device(Chrome *chrome, int64_t ordinal);
void chrome_read_metadata(Chrome *chrome, const Fields *fields);
void chrome_apply_names(Chrome *chrome);
void chrome_refuse(Chrome *chrome, int limit, const char *what);

/* chrome_event.c */
void chrome_read_event(Chrome *chrome, const JsonValue *object);
/* False, and counted, if the event has no usable time. */
bool chrome_read_time(Chrome *chrome, const JsonValue *microseconds, int64_t *ns);
void chrome_count_untimed(Chrome *chrome, int64_t count);
void chrome_count_damage(Chrome *chrome);

/* chrome_arguments.c */
Arguments chrome_gather_arguments(const JsonValue *object);
uint32_t chrome_read_detail(Chrome *chrome, const JsonValue *name, const Arguments *args);

/* chrome_flops.c: of a PyTorch operator, from its inputs. 0 if unknown. */
int64_t chrome_operator_flops(const JsonValue *name, const Arguments *args);

/* chrome_ranges.c */
void chrome_add_bracket(Chrome *chrome, const Fields *fields, uint32_t row, Event event, bool begins);
void chrome_pair_brackets(Chrome *chrome);

/* chrome_flows.c */
void chrome_read_flow(Chrome *chrome, const Fields *fields, bool begins);
void chrome_follow_flows(Chrome *chrome);

/* chrome_counters.c */
void chrome_read_counter(Chrome *chrome, const Fields *fields);
void chrome_read_allocation(Chrome *chrome, const Fields *fields);
void chrome_settle_counters(Chrome *chrome, int64_t rank);

/* chrome_tensorflow.c: needs the names applied. */
void chrome_find_gpu_rows(Chrome *chrome);

/* chrome_export.c: reads the `dlperf` member. */
void chrome_read_export(Chrome *chrome, const JsonValue *header);

/* chrome_times.c. Strays go before brackets are paired, or an unclosed range would end at one. */
void chrome_drop_strays(Chrome *chrome);
void chrome_drop_untimed(Chrome *chrome);
void chrome_move_to_base(Chrome *chrome);

/* chrome_settle.c: all the steps after the last event. */
void chrome_settle(Chrome *chrome);
