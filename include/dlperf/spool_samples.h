/* What `run --sample` adds to a spool folder. SPOOL_SAMPLE_FILE is a SpoolSampling followed by SpoolEntry
 * records, each followed by its text. Code and frames are numbered from 0 in the order of their records. */
#pragma once

#include "dlperf/samples.h"

#define SPOOL_SAMPLE_FILE "samples.info"
#define SPOOL_SAMPLE_MAGIC "dlperfS"
/* A copy of code that import could not find by its path, named by its number. */
#define SPOOL_CODE_COPY "code-%u.elf"

typedef struct {
    char magic[8];
    int64_t period_ns;
    int64_t lost;
    int64_t python_stacks, late_python_stacks, missed_python_stacks;
    int64_t hardware[HARDWARE_COUNT];
    uint32_t has_kernel_time;
    int32_t stop_errno;       /* why it stopped early: an errno, SPOOL_AT_SIZE_LIMIT or 0 */
    char refusal[512];        /* why there are no samples */
    char unknown_python[128]; /* an interpreter whose frames could not be read */
} SpoolSampling;

/* Values are stored: append, never reorder. */
typedef enum {
    ENTRY_CODE = 1,    /* its text is two strings: a path and a build id, or a name and a source file */
    ENTRY_FRAME,       /* its value is an address as linked, or a Python line */
    ENTRY_THREAD,      /* its text is the name; comes again when that changes */
    ENTRY_SAMPLE,      /* the values of the rest are times */
    ENTRY_COUNTER,     /* holds from that time on */
    ENTRY_CONCURRENCY, /* of the tick that ends at that time */
    ENTRY_RANK,        /* its amount is the rank of the thread's process */
} SpoolEntryKind;

typedef struct {
    uint8_t kind;
    uint8_t variety; /* a FunctionKind or a CounterKind */
    uint16_t text_length;
    union {
        uint32_t thread, caller, threads_running;
    };
    union {
        struct {
            uint32_t pid, number;
        };
        int64_t amount;
        uint32_t code, frame;
    };
    int64_t value;
} SpoolEntry;

_Static_assert(sizeof(SpoolSampling) == 744 && sizeof(SpoolEntry) == 24,
               "a change of layout needs a new SPOOL_VERSION");
