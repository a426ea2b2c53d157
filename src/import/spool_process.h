/* What the parts of the spool reader share while they read one process file. */
#pragma once

#include "import/spool_file.h"
#include "import/spool_memory.h"

typedef struct {
    Trace *trace;
    const char *folder;
    SpoolFile file;
    const SpoolProcess *header;
    uint32_t process;
    /* On the monotonic clock of its machine. */
    int64_t earliest, latest; /* an event outside these has a damaged time */
    int64_t last_seen;        /* the latest moment at which it is known to have been alive */
    int64_t to_wall_clock;    /* what to add, so that machines and recordings share a clock */
    StringId *chunk_strings;  /* for each word of the chunk, its text once interned */
    uint32_t cached_thread, cached_track;
    int64_t gpu_operations;
    MemoryChanges memory;
} ProcessReader;

static inline bool process_window_holds(const ProcessReader *reader, int64_t time) {
    return time >= reader->header->window_start && time < reader->header->window_end;
}

/* The record's own text or one of its fields. A bad reference counts as damage and gives the empty string. */
StringId process_string(ProcessReader *reader, SpoolText text);
/* Thread 0 stands for CUPTI's work that belongs to no thread. */
uint32_t process_thread(ProcessReader *reader, uint32_t thread);
/* False, and counted, if the time lies outside the run. */
bool process_accepts_time(ProcessReader *reader, int64_t time);
/* Its times must have been accepted. */
void process_add(ProcessReader *reader, Event event);
bool process_next_chunk(ProcessReader *reader);
