/* Pairs one process's NVTX records into ranges. One that has only `graphs` set is ready. */
#pragma once

#include "import/spool_graphs.h"

typedef struct {
    Event event;
    StringId domain;
    bool left_out;
} PushedRange;

/* The thread that a writer is serving. */
typedef struct {
    uint32_t thread;
    ARRAY(PushedRange) pushed; /* of all its domains, oldest first */
} WriterState;

/* The start or the end of a range that any thread may end. */
typedef struct {
    Event event;
    uint32_t range, is_end;
} RangeEdge;

typedef struct {
    const GraphReader *graphs;
    Pool writer_numbers;
    ARRAY(WriterState) writers;
    uint32_t writer; /* of the current chunk */
    ARRAY(RangeEdge) edges;
} NvtxReader;

void nvtx_begin_chunk(NvtxReader *nvtx, const SpoolChunk *chunk);
/* False if the record is not one of NVTX's or of a thread's. */
bool nvtx_read(NvtxReader *nvtx, ProcessReader *reader, const SpoolRecord *record);
/* Ends the ranges that are still open at the process's last moment, and frees everything. */
void nvtx_finish(NvtxReader *nvtx, ProcessReader *reader);
