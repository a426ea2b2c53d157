/* The in-memory trace and its builder. Readers add events in any order and on any origin;
 * trace_finish alone sorts them and moves them to time 0. */
#pragma once

#include "base/error.h"
#include "trace/cpu_samples.h"

enum { MOST_TRACKS = 1 << 20 };

typedef struct {
    int64_t start, end;
    StringId name;
    uint32_t detail;      /* 0 for none */
    uint32_t correlation; /* with FLAG_CORRELATED; may wrap, as the nearest launch in time is taken */
    uint32_t track : 20, kind : 4, flags : 8;
} Event;

enum { SEQUENCE_BITS = 24, SEQUENCE_MASK = (1 << SEQUENCE_BITS) - 1 };

/* PyTorch gives a backward node the number of the operator that made it. `forward_thread` is PyTorch's own id
 * of that operator's thread, and 0 on the operator itself. Both go into `correlation`, where they may wrap.
 */
static inline void event_set_sequence(Event *event, int64_t number, int64_t forward_thread) {
    if (number < 0 || !kind_is_host_range(event->kind))
        return;
    uint32_t thread = forward_thread > 0 ? 1 + (uint32_t)((forward_thread - 1) % 255) : 0;
    event->correlation = thread << SEQUENCE_BITS | (uint32_t)(number & SEQUENCE_MASK);
    event->flags = (event->flags & ~FLAG_CORRELATED) | FLAG_SEQUENCED;
}

typedef struct {
    int64_t time, value;
    uint32_t counter;
} Sample;

/* A range that was open while a CUDA graph's node was captured. Interned by its bytes. */
typedef struct {
    StringId name;
    uint32_t detail;
    uint32_t outer;    /* the one around it, as in Detail.captured_in */
    uint32_t instance; /* tells apart ranges of one name */
} CapturedRange;

/* A layer as an input states it: its time over `calls` calls, or with no calls, its description. */
typedef struct {
    Layer layer;
    int64_t calls, gpu_ns;
    uint32_t input;
} StatedLayer;

typedef struct {
    Run run;
    ARRAY(Event) events; /* once finished: by track, then start, outer before inner */
    ARRAY(Process) processes;
    ARRAY(Device) devices;
    ARRAY(Track) tracks;
    ARRAY(Counter) counters;
    ARRAY(Sample) samples; /* once finished: by counter, then time */
    CpuSamples cpu;
    ARRAY(Anomaly) anomalies;
    ARRAY(StatedLayer) stated_layers;
    Pool strings, details, track_keys, captured_ranges;
    uint32_t input; /* the index of the input being read */
    bool too_many_tracks;
} Trace;

void trace_init(Trace *trace);
void trace_free(Trace *trace);

StringId trace_intern(Trace *trace, const char *bytes, size_t length);
StringId trace_string(Trace *trace, const char *text);
uint32_t trace_detail(Trace *trace, const Detail *detail);

static inline const char *trace_text(const Trace *trace, StringId id) {
    return pool_get(&trace->strings, id);
}

static inline const Detail *trace_event_detail(const Trace *trace, const Event *event) {
    return pool_get(&trace->details, event->detail);
}

/* Always a new process. Readers fill in its other fields, and those of tracks and devices, directly. */
uint32_t trace_add_process(Trace *trace, int64_t pid);
/* These find or add. A device is the same if its UUID is; without one, if its host (or else its input)
 * and ordinal are. */
uint32_t trace_device(Trace *trace, StringId uuid, StringId host, int64_t ordinal);
uint32_t trace_thread(Trace *trace, uint32_t process, int64_t thread_id);
uint32_t trace_stream(Trace *trace, uint32_t process, uint32_t device, uint32_t context, int64_t stream_id);

uint32_t trace_counter(Trace *trace, CounterKind kind, uint32_t device);
uint32_t trace_named_counter(Trace *trace, CounterKind kind, uint32_t device, StringId name);
/* Always a new counter. `thread` is in cpu.threads. */
uint32_t trace_thread_counter(Trace *trace, CounterKind kind, uint32_t thread);
/* Turns those into counters with names, for a format that has no sampled threads. */
void trace_name_thread_counters(Trace *trace);
/* Adds a recording's sampling rate, losses and hardware counts. */
void trace_add_sampling(Trace *trace, const Sampling *run);

/* The counter has this value from `time` on. Samples with equal times keep their order. They do not
 * stretch the profile, and those of a device with no events are dropped unless the counter has a name. */
void trace_sample(Trace *trace, uint32_t counter, int64_t time, int64_t value);
/* An event that ends before it starts is counted as an anomaly and left out. */
void trace_add(Trace *trace, Event event);
/* Counts add up under one kind, which keeps its first message. A count of 0 adds nothing. */
void trace_anomaly(Trace *trace, const char *kind, int64_t count, const char *format, ...) PRINTF_LIKE(4);

/* Also drops the processes, devices and tracks that have no events. */
bool trace_finish(Trace *trace, Error *error);
/* By process, whether it has events or is a rank with CPU samples. The caller frees it. */
bool *trace_used_processes(const Trace *trace);

/* The format of an input. Inputs of several formats make the source "mixed". */
void trace_add_source(Trace *trace, StringId source);
