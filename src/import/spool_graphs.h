/* Follows a replayed graph node back through its clones to the ranges around its capture. A zeroed one is
 * ready. */
#pragma once

#include "import/spool_process.h"

typedef struct {
    uint64_t node, original;
    int64_t time;
    size_t order;        /* in the file */
    CapturedRange range; /* with no name for the node's own record */
    uint32_t captured_in;
} GraphEntry;

typedef struct {
    ARRAY(GraphEntry) entries;
    Pool captured_pushes; /* by thread and number */
} GraphReader;

/* Takes a SPOOL_GRAPH_NODE or a SPOOL_CAPTURED_RANGE. */
void graphs_add(GraphReader *graphs, ProcessReader *reader, const SpoolGraphNode *record);
/* Call once, after the last record and before any question. */
void graphs_finish(GraphReader *graphs, Trace *trace);
/* For Detail.captured_in. Ids are reused, so the time of the replay matters. */
uint32_t graphs_captured_in(const GraphReader *graphs, uint64_t node, int64_t time);
bool graphs_captured_push(const GraphReader *graphs, uint32_t thread, uint32_t number);
void graph_reader_free(GraphReader *graphs);
